"""A writer that allocates and frees addresses in Calico's order of writes, and the pods that own them."""

import ipaddress
import random
import time
from collections import Counter
from collections.abc import Sequence

from . import ipam_objects as objects
from .client import Json
from .ipam_objects import AFFINITY, BLOCK, HANDLE, Record
from .kube_store import KubeStore
from .store import Store, resource

NAMESPACE = "shop"
LONG_AGO = "2025-01-15 10:00:00.123456789 +0000 UTC"


def pod_notes(node: str, pod: str, timestamp: str = LONG_AGO) -> Json:
    return {"node": node, "namespace": NAMESPACE, "pod": pod, "timestamp": timestamp}


def tunnel_notes(node: str) -> Json:
    return {"node": node, "type": "vxlanTunnelAddress"}


def new_block(cidr: str, node: str) -> Record:
    size = ipaddress.ip_network(cidr).num_addresses
    spec = {
        "cidr": cidr,
        "affinity": f"host:{node}",
        "allocations": [None] * size,
        "unallocated": list(range(size)),
        "attributes": [],
        "sequenceNumber": time.time_ns(),
        "sequenceNumberForAllocation": {},
        "deleted": False,
    }
    return Record(BLOCK, cidr, spec)


def take(block: Record, handle: str, notes: Json, count: int = 1) -> list[str]:
    """Allocates in the record, without storing it."""
    spec, network = block.spec, ipaddress.ip_network(block.name)
    taken, spec["unallocated"] = spec["unallocated"][:count], spec["unallocated"][count:]
    for ordinal in taken:
        spec["allocations"][ordinal] = len(spec["attributes"])
        spec.setdefault("sequenceNumberForAllocation", {})[str(ordinal)] = spec["sequenceNumber"]
    spec["attributes"].append({"handle_id": handle, "secondary": notes})
    spec["sequenceNumber"] += 1
    return [str(network[ordinal]) for ordinal in taken]


def _handles_in(block: Record) -> dict[int, str]:
    attributes = block.spec.get("attributes", [])
    indexes = enumerate(block.spec.get("allocations", []))
    return {ordinal: attributes[index]["handle_id"] for ordinal, index in indexes if index is not None}


def allocated(store: Store) -> dict[str, str]:
    """The handle of each address."""
    found: dict[str, str] = {}
    for cidr, block in objects.records(store, BLOCK).items():
        network = ipaddress.ip_network(cidr)
        found |= {str(network[ordinal]): handle for ordinal, handle in _handles_in(block).items()}
    return found


def assert_consistent(store: Store) -> None:
    """Blocks, handles and affinities agree, as they do when Calico's library is at rest."""
    counts: dict[str, Counter[str]] = {}
    claims = set()
    for cidr, block in objects.records(store, BLOCK).items():
        spec, held = block.spec, _handles_in(block)
        assert sorted([*held, *spec["unallocated"]]) == list(range(len(spec["allocations"]))), block
        assert set(spec["allocations"]) - {None} == set(range(len(spec["attributes"]))), block
        # Calico's ReleaseByHandle leaves an address's sequence number behind.
        assert set(spec.get("sequenceNumberForAllocation") or {}) >= set(map(str, held)), block
        assert held or spec.get("affinity"), f"{cidr} is empty, and has no node"
        if spec.get("affinity"):
            claims.add(f"{spec['affinity'].removeprefix('host:')} {cidr}")
        for handle in held.values():
            counts.setdefault(handle, Counter())[cidr] += 1
    handles = {name: record.spec["block"] for name, record in objects.records(store, HANDLE).items()}
    differing = [name for name in handles.keys() | counts.keys() if handles.get(name) != counts.get(name)]
    assert not differing, {name: (handles.get(name), counts.get(name)) for name in differing}
    states = {name: record.spec["state"] for name, record in objects.records(store, AFFINITY).items()}
    assert states == dict.fromkeys(claims, "confirmed"), (states, claims)


class Allocator:
    """`pools` are CIDRs, with blocks of eight addresses."""

    def __init__(self, store: Store, pools: Sequence[str] = (), seed: int = 0) -> None:
        self.store = store
        self._chance = random.Random(seed)
        networks = map(ipaddress.ip_network, pools)
        self._cidrs = [[str(block) for block in pool.subnets(new_prefix=pool.max_prefixlen - 3)] for pool in networks]

    def allocate_in(self, cidr: str, handle: str, notes: Json, count: int = 1) -> list[str]:
        """Claims a missing block for the notes' node. Gives fewer addresses if the block has no more."""
        while True:
            block = objects.read(self.store, BLOCK, cidr)
            if not block.version:
                if not self._claim(cidr, notes["node"]):
                    return []
                continue
            addresses = take(block, handle, notes, count)
            if not addresses:
                return []
            self._count(handle, cidr, len(addresses))
            if objects.write(self.store, block):
                return addresses
            self._count(handle, cidr, -len(addresses))

    def allocate(self, handle: str, notes: Json) -> list[str]:
        """A few addresses of each pool, from any block: so most are borrowed."""
        count = self._chance.randint(1, 5)
        return [
            one for cidrs in self._cidrs for one in self.allocate_in(self._chance.choice(cidrs), handle, notes, count)
        ]

    def free(self, handle: str) -> None:
        for cidr in objects.read(self.store, HANDLE, handle).spec.get("block", {}):
            if count := self._free_in(cidr, handle):
                self._count(handle, cidr, -count)

    def _claim(self, cidr: str, node: str) -> bool:
        claim = Record(AFFINITY, f"{node} {cidr}", {"state": "confirmed", "deleted": False})
        return objects.write(self.store, claim) and objects.write(self.store, new_block(cidr, node))

    def _free_in(self, cidr: str, handle: str) -> int:
        while True:
            block = objects.read(self.store, BLOCK, cidr)
            spec, held = block.spec, _handles_in(block)
            going = [ordinal for ordinal, holder in held.items() if holder == handle]
            if not going:
                return 0
            staying = [each for each in spec["attributes"] if each["handle_id"] != handle]
            for ordinal in held:
                attribute = spec["attributes"][spec["allocations"][ordinal]]
                spec["allocations"][ordinal] = None if ordinal in going else staying.index(attribute)
            for ordinal in going:
                del spec["sequenceNumberForAllocation"][str(ordinal)]
            spec.update(attributes=staying, unallocated=spec["unallocated"] + going)
            spec["sequenceNumber"] += 1
            if (objects.write if staying or spec.get("affinity") else objects.delete)(self.store, block):
                return len(going)

    def _count(self, handle: str, cidr: str, change: int) -> None:
        while True:
            record = objects.read(self.store, HANDLE, handle)
            counts = record.spec.setdefault("block", {})
            counts[cidr] = counts.get(cidr, 0) + change
            if counts[cidr] < 0:
                return
            if not counts[cidr]:
                del counts[cidr]
            if (objects.write if counts else objects.delete)(self.store, record):
                return


class Pods:
    """Pods in Kubernetes, and workload endpoints in etcd."""

    _PATH = f"/api/v1/namespaces/{NAMESPACE}"

    def __init__(self, store: Store) -> None:
        self.store = store
        if isinstance(store, KubeStore):
            store.client.call("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
            store.client.call("POST", f"{self._PATH}/serviceaccounts", {"metadata": {"name": "default"}})

    def start(self, name: str, node: str) -> None:
        """It has no address yet."""
        if isinstance(self.store, KubeStore):
            spec = {"nodeName": node, "containers": [{"name": "app", "image": "registry.example/app"}]}
            self.store.client.call("POST", f"{self._PATH}/pods", {"metadata": {"name": name}, "spec": spec}).json()
        else:
            self.report(name, node, [])

    def report(self, name: str, node: str, addresses: Sequence[str]) -> None:
        if isinstance(self.store, KubeStore):
            by_family = {":" in address: address for address in addresses}
            status = {"phase": "Running", "podIPs": [{"ip": address} for address in by_family.values()]}
            pod = {"metadata": {"name": name}, "status": status}
            self.store.client.call("PUT", f"{self._PATH}/pods/{name}/status", pod).json()
        else:
            networks = [str(ipaddress.ip_network(address)) for address in addresses]
            spec = {"node": node, "pod": name, "orchestrator": "k8s", "endpoint": "eth0", "ipNetworks": networks}
            self.store.put(resource("WorkloadEndpoint", name, spec, namespace=NAMESPACE))

    def stop(self, name: str) -> None:
        if isinstance(self.store, KubeStore):
            self.store.client.call("DELETE", f"{self._PATH}/pods/{name}?gracePeriodSeconds=0").json()
        else:
            self.store.delete("WorkloadEndpoint", name, NAMESPACE)
