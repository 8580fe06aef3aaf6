"""The sessions that Calico's confd gives a node, worked out pair by pair and apart from the code under test."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from ..client import Json
from ..store import Store

KINDS = ("Node", "BGPPeer", "BGPConfiguration", "ClusterInformation")


@dataclass(frozen=True)
class Node:
    name: str
    labels: dict[str, str]
    addresses: dict[int, str]
    as_number: int
    has_own_as: bool
    cluster_id: str
    port: int


@dataclass(frozen=True, order=True)
class Session:
    address: str
    port: int
    type: str
    as_number: int
    local_as: int
    client: bool
    passive: bool = False
    allows_own_as: bool = False
    # It is for a port on which no node's BIRD listens, and confd gives no node a session back.
    astray: bool = False

    @property
    def family(self) -> int:
        return family_of(self.address)


def family_of(address: str) -> int:
    return 6 if ":" in address else 4


def matches(selector: str, labels: dict[str, str]) -> bool:
    """As much of the grammar as the tests use: no parentheses, sets or substrings."""

    def holds(term: str) -> bool:
        if term.startswith("!"):
            return not holds(term[1:])
        if found := re.fullmatch(r"has\((.+)\)", term):
            return found[1] in labels
        if found := re.fullmatch(r"(\S+?) ?([=!])= ?'(.*)'", term):
            return (labels.get(found[1]) == found[3]) == (found[2] == "=")
        assert term == "all()", term
        return True

    return any(all(holds(term.strip()) for term in clause.split("&&")) for clause in selector.split("||"))


def split_port(peer_ip: str) -> tuple[str, int]:
    """The address as it is spelt, and the port. A leading zero makes that octal; with an 8 or 9 there is no address."""
    found = re.fullmatch(r"\[(.+)\]:(\d+)", peer_ip) or re.fullmatch(r"([\d.]+):(\d+)", peer_ip)
    if not found:
        return peer_ip, 0
    try:
        return found[1], int(found[2], 8 if found[2].startswith("0") else 10)
    except ValueError:
        return "", 0


class Snapshot:
    """`ambiguous` is set once a result has depended on the order of two BGPPeers, which confd leaves to chance."""

    def __init__(self, resources: Iterable[Json]) -> None:
        by_kind: dict[str, dict[str, Json]] = {kind: {} for kind in KINDS}
        for item in resources:
            by_kind.get(item["kind"], {})[item["metadata"]["name"]] = item
        settings = {name: item.get("spec", {}) for name, item in by_kind["BGPConfiguration"].items()}
        default = settings.get("default", {})
        self.mesh: bool = default.get("nodeToNodeMeshEnabled", True)
        self.as_number = int(default.get("asNumber", 64512))
        self.port: int = default.get("listenPort", 0)
        specs = [item["spec"] for item in by_kind["BGPPeer"].values()]
        self.peers: list[Json] = [spec for spec in specs if "peerIP" not in spec or split_port(spec["peerIP"])[0]]
        version = by_kind["ClusterInformation"].get("default", {}).get("spec", {}).get("calicoVersion", "")
        release = re.match(r"v?3\.(\d+)", version)
        self.is_from_v32 = release is not None and int(release[1]) >= 32
        self.nodes: dict[str, Node] = {}
        self.ambiguous = False
        for name, item in by_kind["Node"].items():
            bgp = item.get("spec", {}).get("bgp", {})
            given = [ipaddress.ip_interface(bgp[key]).ip for key in ("ipv4Address", "ipv6Address") if key in bgp]
            self.nodes[name] = Node(
                name,
                item["metadata"].get("labels", {}),
                {address.version: str(address) for address in given},
                int(bgp.get("asNumber", self.as_number)),
                "asNumber" in bgp,
                bgp.get("routeReflectorClusterID", ""),
                settings.get(f"node.{name}", {}).get("listenPort", self.port),
            )

    @classmethod
    def of(cls, store: Store) -> Self:
        return cls(filter(None, (store.get(kind, name) for kind in KINDS for name in store.names(kind))))

    def sessions(self, name: str) -> list[Session]:
        local = self.nodes[name]
        chosen: dict[tuple[str, int], Session] = {}
        for phase in (self._forward(local, "global"), self._forward(local, "node"), self._reverse(local)):
            offered: dict[tuple[str, int], Session] = {}
            for session in phase:
                key = (session.address, session.port or 179)
                self.ambiguous |= key not in chosen and offered.setdefault(key, session) != session
            chosen = offered | chosen
        in_mesh = [node for node in self.nodes.values() if self.mesh and not node.cluster_id]
        mesh = {session for node in in_mesh if local in in_mesh for session in self._towards(local, node, "mesh")}
        return sorted(
            session
            for session in [*mesh, *chosen.values()]
            if local.addresses.get(session.family, session.address) != session.address
        )

    def _selected(self, selector: str) -> list[Node]:
        return [node for node in self.nodes.values() if matches(selector, node.labels)]

    def _locals(self, peer: Json) -> list[Node]:
        if "node" in peer:
            return [node for node in self.nodes.values() if node.name == peer["node"]]
        return self._selected(peer.get("nodeSelector", "all()"))

    def _recognised(self, peer: Json) -> list[Node]:
        address, port = split_port(peer["peerIP"])
        return [
            node
            for node in self.nodes.values()
            if address in node.addresses.values()
            and node.as_number == int(peer.get("asNumber", self.as_number))
            and (not port or {node.port, self.port} <= {0, port})
        ]

    def _towards(self, local: Node, remote: Node, kind: str) -> Iterator[Session]:
        client = local.cluster_id not in ("", remote.cluster_id) and local.as_number == remote.as_number
        mistaken = kind == "mesh" and self.is_from_v32 and not remote.has_own_as
        expected = local.as_number if mistaken else remote.as_number
        for address in remote.addresses.values():
            passive = kind == "mesh" and address > local.addresses.get(family_of(address), "")
            yield Session(address, remote.port, kind, expected, local.as_number, client, passive)

    def _forward(self, local: Node, kind: str) -> Iterator[Session]:
        for peer in self.peers:
            if (kind == "node") != ("node" in peer or "nodeSelector" in peer) or local not in self._locals(peer):
                continue
            if "peerSelector" in peer:
                for remote in self._selected(peer["peerSelector"]):
                    yield from self._towards(local, remote, kind)
                continue
            theirs, ours = int(peer.get("asNumber", 0)), int(peer.get("localASNumber", local.as_number))
            address, port = split_port(peer["peerIP"])
            client = bool(local.cluster_id) and theirs == ours
            is_node = any(address in node.addresses.values() for node in self.nodes.values())
            passive = kind == "global" and is_node and address > local.addresses.get(family_of(address), "")
            allows = "numAllowedLocalASNumbers" in peer
            session = Session(str(ipaddress.ip_address(address)), port, kind, theirs, ours, client, passive, allows)
            known = self._recognised(peer)
            listening = {node.port or 179 for node in self.nodes.values() if session.address in node.addresses.values()}
            session = replace(session, astray=bool(listening) and port not in {0, *listening} and not known)
            yield replace(session, port=known[0].port) if known and not session.port else session

    def _reverse(self, local: Node) -> Iterator[Session]:
        for peer in self.peers:
            by_selector = "peerSelector" in peer
            remotes = self._selected(peer["peerSelector"]) if by_selector else self._recognised(peer)
            if local not in remotes or peer.get("reversePeering") == "Manual":
                continue
            for node in self._locals(peer):
                for session in self._towards(local, node, "node"):
                    if by_selector or session.family == family_of(split_port(peer["peerIP"])[0]):
                        yield session
