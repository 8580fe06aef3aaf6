"""IPAM's blocks, handles and affinities on either datastore, with conditional writes."""

import json
from dataclasses import dataclass

from .client import Json
from .etcd_store import EtcdStore
from .gateway import encode
from .kube_store import KubeStore
from .store import Store

BLOCK, HANDLE, AFFINITY = "IPAMBlock", "IPAMHandle", "BlockAffinity"
_PREFIXES = {
    BLOCK: "/calico/ipam/v2/assignment/",
    HANDLE: "/calico/ipam/v2/handle/",
    AFFINITY: "/calico/ipam/v2/host/",
}


@dataclass
class Record:
    """`name` is a CIDR, a handle, or "NODE CIDR". One without a version is not stored yet."""

    kind: str
    name: str
    spec: Json
    version: str = ""

    @property
    def etcd_key(self) -> str:
        if self.kind == HANDLE:
            return _PREFIXES[HANDLE] + self.name
        *node, cidr = self.name.split()
        return _PREFIXES[self.kind] + "/".join(
            [*node, "ipv6" if ":" in cidr else "ipv4", "block", cidr.replace("/", "-")]
        )

    @property
    def kube_name(self) -> str:
        *node, last = self.name.split()
        return last.lower() if self.kind == HANDLE else "-".join([*node, last.translate(str.maketrans(".:/", "---"))])

    def custom_resource(self, api_version: str) -> Json:
        if self.kind == AFFINITY:
            node, cidr = self.name.split()
            deleted = "false" if api_version.startswith("crd.") else False
            more: Json = {"node": node, "cidr": cidr, "type": "host", "deleted": deleted}
        else:
            more = {"handleID": self.name} if self.kind == HANDLE else {"strictAffinity": False}
        metadata = {"name": self.kube_name} | ({"resourceVersion": self.version} if self.version else {})
        return {"apiVersion": api_version, "kind": self.kind, "metadata": metadata, "spec": self.spec | more}


def _name_in_key(kind: str, key: str) -> str:
    parts = key.removeprefix(_PREFIXES[kind]).split("/")
    return parts[0] if kind == HANDLE else " ".join([*parts[:-3], parts[-1].replace("-", "/")])


def _from_kubernetes(kind: str, raw: Json) -> Record:
    spec = raw["spec"]
    name = f"{spec['node']} {spec['cidr']}" if kind == AFFINITY else spec["handleID" if kind == HANDLE else "cidr"]
    return Record(kind, name, spec, raw["metadata"]["resourceVersion"])


def records(store: Store, kind: str) -> dict[str, Record]:
    if isinstance(store, EtcdStore):
        found = [
            Record(kind, _name_in_key(kind, key), json.loads(entry.value), entry.revision)
            for key, entry in store.gateway.under(_PREFIXES[kind]).items()
        ]
    else:
        assert isinstance(store, KubeStore)
        found = [_from_kubernetes(kind, raw) for raw in store.client.call("GET", store.path(kind)).json()["items"]]
    return {record.name: record for record in found}


def read(store: Store, kind: str, name: str) -> Record:
    """One with an empty spec and no version, if there is none."""
    missing = Record(kind, name, {})
    if isinstance(store, EtcdStore):
        entry = store.gateway.get(missing.etcd_key)
        return Record(kind, name, json.loads(entry.value), entry.revision) if entry else missing
    raw = store.raw(kind, missing.kube_name)
    return _from_kubernetes(kind, raw) if raw else missing


def write(store: Store, record: Record) -> bool:
    """Only if the object is still as it was read."""
    if isinstance(store, EtcdStore):
        return store.gateway.swap(record.etcd_key, record.version or "0", json.dumps(record.spec).encode())
    assert isinstance(store, KubeStore)
    path = store.path(record.kind, record.kube_name if record.version else "")
    reply = store.client.call("PUT" if record.version else "POST", path, record.custom_resource(store.api_version))
    return reply.status not in (404, 409) and bool(reply.json())


def delete(store: Store, record: Record) -> bool:
    """Likewise."""
    if isinstance(store, EtcdStore):
        key = encode(record.etcd_key)
        compare = {"key": key, "target": "MOD", "result": "EQUAL", "mod_revision": record.version}
        request = {"compare": [compare], "success": [{"request_delete_range": {"key": key}}]}
        return bool(store.gateway.call("kv/txn", request).get("succeeded"))
    assert isinstance(store, KubeStore)
    options = {"preconditions": {"resourceVersion": record.version}}
    reply = store.client.call("DELETE", store.path(record.kind, record.kube_name), options)
    return reply.status not in (404, 409) and bool(reply.json())
