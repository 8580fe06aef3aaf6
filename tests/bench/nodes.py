"""Nodes as large as real ones: about 7 KB each in Kubernetes, with images, conditions and managed fields."""

import hashlib
import random
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from lab import KubeStore, Store
from lab.client import Json

_STAMP = "2026-01-01T00:00:00Z"
_CONDITIONS = [
    ("NetworkUnavailable", "False", "CalicoIsUp", "Calico is running on this node"),
    ("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
]
_RESOURCES = {
    "cpu": "16",
    "memory": "65838012Ki",
    "pods": "110",
    "ephemeral-storage": "203070420Ki",
    "hugepages-1Gi": "0",
    "hugepages-2Mi": "0",
}


def node_name(index: int) -> str:
    return f"node-{index}"


def node_address(index: int, network: str = "198.18") -> str:
    return f"{network}.{index // 250}.{index % 250 + 1}"


def fill(store: Store, count: int) -> None:
    store.install_calico()
    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(partial(_add, store), range(count)))


def _add(store: Store, index: int) -> None:
    name, address, tunnel = node_name(index), node_address(index), node_address(index, "198.19")
    labels = {
        "kubernetes.io/hostname": name,
        "topology.kubernetes.io/zone": f"zone-{index % 3}",
        **{f"{domain}/arch": "amd64" for domain in ("kubernetes.io", "beta.kubernetes.io")},
        **{f"{domain}/os": "linux" for domain in ("kubernetes.io", "beta.kubernetes.io")},
    }
    if not isinstance(store, KubeStore):
        store.add_node(name, ipv4=f"{address}/16", kube_labels=labels, ipv4IPIPTunnelAddr=tunnel)
        return
    annotations = {
        "projectcalico.org/IPv4Address": f"{address}/16",
        "projectcalico.org/IPv4IPIPTunnelAddr": tunnel,
        "node.alpha.kubernetes.io/ttl": "0",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    }
    node = {
        "metadata": {"name": name, "labels": labels, "annotations": annotations},
        "status": kubelet_status(name, address),
    }
    store.client.call("POST", "/api/v1/nodes?fieldManager=kubelet", node).json()


def kubelet_status(name: str, address: str) -> Json:
    chance = random.Random(name)
    times = {"lastHeartbeatTime": _STAMP, "lastTransitionTime": _STAMP}
    return {
        "addresses": [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}],
        "capacity": _RESOURCES,
        "allocatable": _RESOURCES,
        "conditions": [
            {"type": kind, "status": status, "reason": reason, "message": message, **times}
            for kind, status, reason, message in _CONDITIONS
        ],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "images": [_image(number) for number in chance.sample(range(300), chance.randint(12, 30))],
        "nodeInfo": {
            **{key: str(uuid.UUID(int=chance.getrandbits(128))) for key in ("bootID", "machineID", "systemUUID")},
            "architecture": "amd64",
            "containerRuntimeVersion": "containerd://2.1.4",
            "kernelVersion": "6.8.0-60-generic",
            "kubeletVersion": "v1.34.3",
            "operatingSystem": "linux",
            "osImage": "Ubuntu 24.04.2 LTS",
        },
    }


def _image(number: int) -> Json:
    repository = f"registry.example/team-{number % 9}/service-{number}"
    digest = hashlib.sha256(repository.encode()).hexdigest()
    return {"names": [f"{repository}@sha256:{digest}", f"{repository}:v1.{number}.0"], "sizeBytes": int(digest[:7], 16)}
