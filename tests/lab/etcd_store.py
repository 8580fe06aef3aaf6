"""Calico's objects in etcd."""

import copy
import json
import uuid
from collections.abc import Callable, Mapping, Sequence

from .client import Client, Json
from .etcd import Etcd
from .gateway import Gateway
from .kinds import plural
from .pki import Pki
from .store import Store

ROOT_KEY = "/calico/resources/v3/projectcalico.org/"


def key(kind: str, name: str, namespace: str = "") -> str:
    return ROOT_KEY + "/".join(filter(None, [plural(kind), namespace, name]))


class EtcdStore(Store):
    type = "etcdv3"
    server: Etcd  # only in the process that started it

    def __init__(self, pki: Pki, urls: Sequence[str]) -> None:
        self.pki = pki
        self.urls = list(urls)
        self.url = self.urls[0]
        self.gateway = Gateway(Client(self.url, pki.client_context(pki.admin)))

    @property
    def connection(self) -> Json:
        return self.connection_via(*self.urls)

    def connection_via(self, *urls: str) -> Json:
        tls = {"ca_cert": str(self.pki.ca.cert), **self.pki.admin.options}
        return {"datastore_type": self.type, "etcd_endpoints": list(urls), **tls}

    @property
    def calicoctl_env(self) -> dict[str, str]:
        return {
            "DATASTORE_TYPE": self.type,
            "ETCD_ENDPOINTS": ",".join(self.urls),
            "ETCD_CA_CERT_FILE": str(self.pki.ca.cert),
            "ETCD_CERT_FILE": str(self.pki.admin.cert),
            "ETCD_KEY_FILE": str(self.pki.admin.key),
        }

    def put(self, document: Json) -> None:
        born = {"uid": str(uuid.uuid4()), "creationTimestamp": "2026-01-01T00:00:00Z"}
        metadata = {**born, **document["metadata"]}
        where = key(document["kind"], metadata["name"], metadata.get("namespace", ""))
        self.gateway.put(where, json.dumps({**document, "metadata": metadata}).encode())

    def get(self, kind: str, name: str, namespace: str = "") -> Json | None:
        return self.raw(kind, name, namespace)

    def raw(self, kind: str, name: str, namespace: str = "") -> Json | None:
        entry = self.gateway.get(key(kind, name, namespace))
        return json.loads(entry.value) if entry else None

    def edit_raw(self, kind: str, name: str, change: Callable[[Json], object]) -> None:
        while entry := self.gateway.get(key(kind, name)):
            document = json.loads(entry.value)
            change(document)
            if self.gateway.swap(key(kind, name), entry.revision, json.dumps(document).encode()):
                return
        raise KeyError(f"{kind} {name}")

    def delete(self, kind: str, name: str, namespace: str = "") -> None:
        self.gateway.delete(key(kind, name, namespace))

    def names(self, kind: str) -> list[str]:
        return sorted(path.rpartition("/")[2] for path in self.gateway.under(key(kind, "") + "/", keys_only=True))

    def version(self, kind: str, name: str, namespace: str = "") -> str | None:
        entry = self.gateway.get(key(kind, name, namespace))
        return entry.revision if entry else None

    def versions(self) -> dict[str, str]:
        return {path: entry.revision for path, entry in self.gateway.under("/calico/", keys_only=True).items()}

    def add_namespace(self, name: str) -> None:
        """To etcd a namespace is only a part of a key."""

    def reset(self) -> None:
        self.gateway.delete_under("/calico/")

    def close(self) -> None:
        self.gateway.client.close()

    def _put_node(self, node: Json, kube_labels: Mapping[str, str]) -> None:
        node = copy.deepcopy(node)
        node["metadata"]["labels"].update(kube_labels)
        if kube_labels:
            node["metadata"]["annotations"] = {"projectcalico.org/kube-labels": json.dumps(dict(kube_labels))}
        node["spec"]["orchRefs"] = [{"nodeName": node["metadata"]["name"], "orchestrator": "k8s"}]
        self.put(node)
