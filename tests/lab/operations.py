"""One of each thing that a module can ask of a datastore, for tests that try a fault on all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .client import Json
from .modules import Result, Run, start_module
from .store import Store, resource

NODE = "node-1"
PEER = {"peerIP": "192.0.2.1", "asNumber": 65000}


def seed(store: Store) -> None:
    store.add_node(NODE)
    store.put(resource("BGPPeer", "router", PEER))
    store.install_calico()


@dataclass(frozen=True)
class Operation:
    """`holds` says whether the result, or for a write the store, is as it must be after a seeded run."""

    module: str
    arguments: Json
    holds: Callable[[Store, Result], bool]
    action: str | None = None

    def start(self, connection: Json, **more: Any) -> Run:
        return start_module(self.module, **{**connection, **self.arguments, **more})

    def run(self, connection: Json, **more: Any) -> Result:
        return self.start(connection, **more).result()

    def check(self, store: Store, result: Result) -> None:
        result.ok(changed=self.action is not None)
        assert action_of(result) == self.action, result
        assert self.holds(store, result), result


def action_of(result: Result) -> str | None:
    action: str | None = (result.get("outcomes") or [result])[-1].get("action")
    return action


def _spec(store: Store, kind: str, name: str) -> Json:
    spec: Json = (store.get(kind, name) or {}).get("spec", {})
    return spec


READS = {
    "get": Operation("calico_resource_info", {"kind": "Node", "name": NODE}, lambda _, r: r.names == [NODE]),
    "list": Operation("calico_resource_info", {"kind": "BGPPeer"}, lambda _, r: r.names == ["router"]),
    "version": Operation("calico_version_check", {}, lambda _, r: r["installed"] is True),
}
WRITES = {
    "node": Operation(
        "calico_node",
        {"name": NODE, "route_reflector_cluster_id": "224.0.0.1"},
        lambda store, _: _spec(store, "Node", NODE)["bgp"].get("routeReflectorClusterID") == "224.0.0.1",
        "updated",
    ),
    "create": Operation(
        "calico_resource",
        {"definition": resource("BGPPeer", "new", PEER)},
        lambda store, _: _spec(store, "BGPPeer", "new") == PEER,
        "created",
    ),
    "update": Operation(
        "calico_resource",
        {"definition": resource("BGPPeer", "router", {"asNumber": 65001})},
        lambda store, _: _spec(store, "BGPPeer", "router") == {**PEER, "asNumber": 65001},
        "updated",
    ),
    "delete": Operation(
        "calico_resource",
        {"kind": "BGPPeer", "name": "router", "state": "absent"},
        lambda store, _: store.get("BGPPeer", "router") is None,
        "deleted",
    ),
}
ALL = READS | WRITES
