"""Calico's objects in a Kubernetes API server."""

from collections.abc import Callable, Mapping

from .apiserver import ApiServer
from .client import Client, Json
from .gateway import Gateway
from .kinds import plural
from .kube_objects import from_custom_resource, from_kube_node, to_kube_node
from .pki import Pki
from .store import Store

_STORAGE_PREFIXES = (
    "/registry/minions/",
    "/registry/pods/",
    "/registry/crd.projectcalico.org/",
    "/registry/projectcalico.org/",
)


class KubeStore(Store):
    """`kubeconfigs` and `tokens` are by identity: admin, worker, node-reader, peer-writer, set-writer and nobody."""

    type = "kubernetes"
    server: ApiServer  # only in the process that started it

    def __init__(
        self,
        pki: Pki,
        url: str,
        *,
        storage_url: str,
        api_version: str,
        kubeconfigs: Mapping[str, str],
        tokens: Mapping[str, str],
    ) -> None:
        self.pki = pki
        self.url = url
        self.storage_url = storage_url
        self.api_version = api_version
        self.kubeconfigs = dict(kubeconfigs)
        self.tokens = dict(tokens)
        context = pki.client_context(pki.admin)
        self.client = Client(url, context)
        self.storage = Gateway(Client(storage_url, context))

    @property
    def connection(self) -> Json:
        return self.connection_as("admin")

    def connection_as(self, identity: str) -> Json:
        return {"datastore_type": self.type, "kubeconfig": self.kubeconfigs[identity]}

    def connection_via(self, *urls: str) -> Json:
        (url,) = urls
        return {"datastore_type": self.type, "host": url, "ca_cert": str(self.pki.ca.cert), **self.pki.admin.options}

    @property
    def calicoctl_env(self) -> dict[str, str]:
        return {"DATASTORE_TYPE": self.type, "KUBECONFIG": self.kubeconfigs["admin"]}

    def path(self, kind: str, name: str = "", namespace: str = "") -> str:
        root = "/api/v1" if kind == "Node" else f"/apis/{self.api_version}"
        return "/".join(filter(None, [root, namespace and f"namespaces/{namespace}", plural(kind), name]))

    def put(self, document: Json) -> None:
        if document["kind"] == "Node":
            self._put_node(document, {})
        else:
            self.put_raw({**document, "apiVersion": self.api_version})

    def put_raw(self, raw: Json) -> None:
        kind, name, namespace = raw["kind"], raw["metadata"]["name"], raw["metadata"].get("namespace", "")
        if namespace:
            self.add_namespace(namespace)
        reply = self.client.call("POST", self.path(kind, "", namespace), raw)
        if reply.status == 409:
            metadata = {**raw["metadata"], "resourceVersion": self.version(kind, name, namespace)}
            reply = self.client.call("PUT", self.path(kind, name, namespace), {**raw, "metadata": metadata})
        reply.json()

    def get(self, kind: str, name: str, namespace: str = "") -> Json | None:
        raw = self.raw(kind, name, namespace)
        return raw and (from_kube_node if kind == "Node" else from_custom_resource)(raw)

    def raw(self, kind: str, name: str, namespace: str = "") -> Json | None:
        reply = self.client.call("GET", self.path(kind, name, namespace))
        return None if reply.status == 404 else reply.json()

    def edit_raw(self, kind: str, name: str, change: Callable[[Json], object]) -> None:
        while raw := self.raw(kind, name):
            change(raw)
            reply = self.client.call("PUT", self.path(kind, name), raw)
            if reply.status != 409:
                reply.json()
                return
        raise KeyError(f"{kind} {name}")

    def delete(self, kind: str, name: str, namespace: str = "") -> None:
        reply = self.client.call("DELETE", self.path(kind, name, namespace))
        if reply.status != 404:
            reply.json()

    def names(self, kind: str) -> list[str]:
        return sorted(item["metadata"]["name"] for item in self.client.call("GET", self.path(kind)).json()["items"])

    def version(self, kind: str, name: str, namespace: str = "") -> str | None:
        raw = self.raw(kind, name, namespace)
        return raw["metadata"]["resourceVersion"] if raw else None

    def versions(self) -> dict[str, str]:
        listings = [self.storage.under(prefix, keys_only=True) for prefix in _STORAGE_PREFIXES]
        return {path: entry.revision for listing in listings for path, entry in listing.items()}

    def add_namespace(self, name: str) -> None:
        self.client.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})

    def reset(self) -> None:
        # Underneath the API server: three requests, whatever a test left, finalizers included.
        for prefix in _STORAGE_PREFIXES:
            self.storage.delete_under(prefix)

    def close(self) -> None:
        self.client.close()
        self.storage.client.close()

    def _put_node(self, node: Json, kube_labels: Mapping[str, str]) -> None:
        self.put_raw(to_kube_node(node, kube_labels))
