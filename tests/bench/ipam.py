"""The IPAM report on a cluster with 30 pods on each node, which is written straight to etcd."""

import hashlib
import ipaddress
import itertools
import json
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from lab import EtcdStore, KubeStore, Store, UnavailableError, resource
from lab.allocator import NAMESPACE, new_block, pod_notes, take, tunnel_notes
from lab.client import Json
from lab.etcd_store import key
from lab.gateway import encode
from lab.ipam import put_controllers_configuration
from lab.ipam_objects import AFFINITY, HANDLE, Record
from lab.kinds import plural

from .nodes import kubelet_status, node_address, node_name
from .processes import peak_memory, wall_time
from .setting import Cost, Setting
from .table import Row

POOL = ipaddress.ip_network("10.64.0.0/10")
PODS_PER_NODE = 30
# One pod is gone on each node whose number is a multiple of this.
LEAK_EVERY = 5
# etcd's default for --max-txn-ops.
TRANSACTION = 128


def _born(document: Json) -> Json:
    metadata = {"uid": str(uuid.uuid4()), "creationTimestamp": "2026-01-01T00:00:00Z", **document["metadata"]}
    return document | {"metadata": metadata}


def _ipam_entry(store: Store, record: Record) -> tuple[str, Json]:
    if not isinstance(store, KubeStore):
        return record.etcd_key, record.spec
    path = f"/registry/{store.api_version.partition('/')[0]}/{plural(record.kind)}/{record.kube_name}"
    return path, _born(record.custom_resource(store.api_version))


def _node_entry(store: Store, index: int, tunnel: str) -> tuple[str, Json]:
    name, address = node_name(index), node_address(index)
    if not isinstance(store, KubeStore):
        spec = {"bgp": {"ipv4Address": f"{address}/16"}, "ipv4VXLANTunnelAddr": tunnel}
        return key("Node", name), _born(resource("Node", name, spec))
    annotations = {"projectcalico.org/IPv4Address": f"{address}/16", "projectcalico.org/IPv4VXLANTunnelAddr": tunnel}
    node = {"metadata": {"name": name, "annotations": annotations}, "status": kubelet_status(name, address)}
    return f"/registry/minions/{name}", _born({"apiVersion": "v1", "kind": "Node", **node})


def _pod_entry(store: Store, name: str, index: int, address: str, sandbox: str) -> tuple[str, Json]:
    metadata: Json = {"namespace": NAMESPACE, "labels": {"app": "web", "pod-template-hash": "7c9d5f8b6d"}}
    if not isinstance(store, KubeStore):
        place = {"orchestrator": "k8s", "node": node_name(index), "pod": name, "endpoint": "eth0"}
        spec = {
            **place,
            "containerID": sandbox,
            "ipNetworks": [f"{address}/32"],
            "interfaceName": f"cali{sandbox[:11]}",
        }
        endpoint = "-".join(place[part].replace("-", "--") for part in ("node", "orchestrator", "pod", "endpoint"))
        return key("WorkloadEndpoint", endpoint, NAMESPACE), _born(
            resource("WorkloadEndpoint", endpoint, spec, **metadata)
        )
    noted = {"containerID": sandbox, "podIP": f"{address}/32", "podIPs": f"{address}/32"}
    metadata |= {"name": name, "annotations": {f"cni.projectcalico.org/{word}": text for word, text in noted.items()}}
    pod = {
        "metadata": metadata,
        "spec": {"nodeName": node_name(index), "containers": [{"name": "web", "image": "registry.example/web:v1"}]},
        "status": {"phase": "Running", "hostIP": node_address(index), "podIP": address, "podIPs": [{"ip": address}]},
    }
    return f"/registry/pods/{NAMESPACE}/{name}", _born({"apiVersion": "v1", "kind": "Pod", **pod})


def _entries(store: Store, index: int, cidr: str) -> Iterator[tuple[str, Json]]:
    node = node_name(index)
    block, handles = new_block(cidr, node), [f"vxlan-tunnel-addr-{node}"]
    yield _node_entry(store, index, take(block, handles[0], tunnel_notes(node))[0])
    for number in range(PODS_PER_NODE):
        name = f"web-7c9d5f8b6d-{index}-{number}"
        sandbox = hashlib.sha256(name.encode()).hexdigest()
        handles.append(f"k8s-pod-network.{sandbox}")
        (address,) = take(block, handles[-1], pod_notes(node, name))
        if number or index % LEAK_EVERY:
            yield _pod_entry(store, name, index, address, sandbox)
    claim = Record(AFFINITY, f"{node} {cidr}", {"state": "confirmed", "deleted": False})
    for record in (block, claim, *(Record(HANDLE, name, {"block": {cidr: 1}, "deleted": False}) for name in handles)):
        yield _ipam_entry(store, record)


def fill(store: Store, nodes: int) -> Store:
    assert isinstance(store, KubeStore | EtcdStore)
    gateway = store.storage if isinstance(store, KubeStore) else store.gateway
    store.install_calico()
    put_controllers_configuration(store)
    store.put(resource("IPPool", "default-pool", {"cidr": str(POOL), "blockSize": 26, "vxlanMode": "Always"}))

    def put(index: int, block: ipaddress.IPv4Network | ipaddress.IPv6Network) -> None:
        entries = _entries(store, index, str(block))
        puts = [{"request_put": {"key": encode(path), "value": encode(json.dumps(value))}} for path, value in entries]
        assert len(puts) <= TRANSACTION
        gateway.call("kv/txn", {"success": puts})

    with ThreadPoolExecutor(max_workers=4) as pool:
        list(pool.map(put, range(nodes), itertools.islice(POOL.subnets(new_prefix=26), nodes)))
    return store


def _survey(setting: Setting, store: Store, nodes: int) -> Cost:
    cost, result = setting.run_module(store, "calico_ipam_info")
    assert result["pools"][0]["in_use"] == nodes * (PODS_PER_NODE + 1)
    assert len(result["leaks"]) == len(range(0, nodes, LEAK_EVERY))
    return cost


def report(setting: Setting) -> list[Row]:
    if setting.peer.name != "calicoctl":
        raise UnavailableError("kubectl has no IPAM check: set CALICOCTL")
    sizes = setting.small_size, setting.large_size
    stores = [fill(setting.new_store(), size) for size in sizes]
    # The first run also waits for the API server to take in what was written underneath it.
    small, large = ([_survey(setting, store, size)] for store, size in zip(stores, sizes, strict=True))
    # On etcd too, calicoctl asks Kubernetes for the Services.
    kubernetes = stores[1] if isinstance(stores[1], KubeStore) else setting.lab.kubernetes()
    check = setting.peer.command("ipam", "check", f"--kubeconfig={kubernetes.kubeconfigs['admin']}")
    theirs = []
    for _ in setting.rounds(1):
        small.append(_survey(setting, stores[0], sizes[0]))
        large.append(_survey(setting, stores[1], sizes[1]))
        cost, output = setting.run_peer(stores[1], check)
        assert f"record {sizes[1] * (PODS_PER_NODE + 1)} allocations" in output.decode(), output[:2000]
        theirs.append(cost)
    work = f"`calico_ipam_info`, {sizes[1]:,} nodes and {sizes[1] * PODS_PER_NODE:,} pods"
    peer = "`calicoctl ipam check`"
    return [
        wall_time(work, peer, large[1:], theirs, 0.33),
        peak_memory(peer, large[1:], theirs, 128),
        wall_time("The same, time", f"Tortie on {sizes[0]:,} nodes", large[1:], small[1:], 12),
    ]
