"""What a test can do to either datastore, without going through the code under test."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from .client import Json
from .kinds import V3
from .modules import Result, run_module
from .pki import Pki


def resource(kind: str, name: str, spec: Json | None = None, **metadata: Any) -> Json:
    """An object in projectcalico.org/v3 form."""
    return {"apiVersion": V3, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec or {}}


class Store(ABC):
    """`put`, `get` and `names` speak projectcalico.org/v3; the `raw` methods speak what the server holds."""

    type: str
    url: str
    pki: Pki

    @property
    @abstractmethod
    def connection(self) -> Json:
        """Module options that reach this store with full rights."""

    @abstractmethod
    def connection_via(self, *urls: str) -> Json:
        """The same credentials, for another address."""

    @property
    @abstractmethod
    def calicoctl_env(self) -> dict[str, str]:
        """The variables that point calicoctl at this store."""

    @abstractmethod
    def put(self, document: Json) -> None:
        """Create or overwrite an object, without any of Calico's checks or defaults."""

    @abstractmethod
    def get(self, kind: str, name: str, namespace: str = "") -> Json | None: ...

    @abstractmethod
    def raw(self, kind: str, name: str, namespace: str = "") -> Json | None: ...

    @abstractmethod
    def edit_raw(self, kind: str, name: str, change: Callable[[Json], object]) -> None:
        """Apply `change` in place to the stored object, losing no other writer's update."""

    @abstractmethod
    def delete(self, kind: str, name: str, namespace: str = "") -> None: ...

    @abstractmethod
    def names(self, kind: str) -> list[str]: ...

    @abstractmethod
    def version(self, kind: str, name: str, namespace: str = "") -> str | None:
        """The stored version, which moves with every write."""

    @abstractmethod
    def versions(self) -> dict[str, str]:
        """The stored version of every Node and Calico object: equal before and after means no write."""

    @abstractmethod
    def add_namespace(self, name: str) -> None:
        """It outlasts `reset`."""

    @abstractmethod
    def reset(self) -> None:
        """Remove every Node and Calico object."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _put_node(self, node: Json, kube_labels: Mapping[str, str]) -> None: ...

    def add_node(
        self,
        name: str,
        *,
        ipv4: str | None = "192.0.2.10/24",
        labels: Mapping[str, str] | None = None,
        kube_labels: Mapping[str, str] | None = None,
        **bgp: Any,
    ) -> None:
        """A Node as calico-node registers it. `bgp` takes spec.bgp's fields, such as asNumber."""
        if ipv4:
            bgp = {"ipv4Address": ipv4, **bgp}
        if kube_labels is None:
            kube_labels = {"kubernetes.io/hostname": name[:63], "kubernetes.io/os": "linux"}
        self._put_node(resource("Node", name, {"bgp": bgp} if bgp else {}, labels=dict(labels or {})), kube_labels)

    def install_calico(self, version: str = "v3.31.5", **spec: Any) -> None:
        """The ClusterInformation that calico-node leaves."""
        cluster_type = "kubespray,bgp,k8s" + (",kdd" if self.type == "kubernetes" else "")
        usual = {"calicoVersion": version, "clusterGUID": "5" * 32, "clusterType": cluster_type, "datastoreReady": True}
        self.put(resource("ClusterInformation", "default", {**usual, **spec}))

    def run(self, module: str, /, **arguments: Any) -> Result:
        """`run_module` with this store's connection options."""
        return run_module(module, **{**self.connection, **arguments})
