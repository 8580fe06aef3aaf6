"""Resources for the usual BGP designs."""

from typing import Any

from ..client import Json
from ..store import resource

REFLECTOR = "i-am-a-route-reflector"


def node(name: str, number: int, labels: dict[str, str] | None = None, **bgp: Any) -> Json:
    return resource("Node", name, {"bgp": {"ipv4Address": f"192.0.2.{number}/24", **bgp}}, labels=labels or {})


def peer(name: str, **spec: Any) -> Json:
    return resource("BGPPeer", name, spec)


def settings(**spec: Any) -> Json:
    return resource("BGPConfiguration", "default", spec)


MESH_OFF = settings(nodeToNodeMeshEnabled=False)
TO_REFLECTORS = peer("peer-to-rrs", nodeSelector=f"!has({REFLECTOR})", peerSelector=f"has({REFLECTOR})")
BETWEEN_REFLECTORS = peer("rr-mesh", nodeSelector=f"has({REFLECTOR})", peerSelector=f"has({REFLECTOR})")


def group_peering(group: str) -> Json:
    return peer(
        f"{group}-to-node", nodeSelector=f"calico-group-id == '{group}'", peerSelector=f"calico-rr-id == '{group}'"
    )


def codes(result: Json, severity: str | None = None) -> list[str]:
    return sorted(item["code"] for item in result["findings"] if severity in (None, item["severity"]))


def finding(result: Json, code: str) -> Json:
    """The only finding with that code."""
    found: list[Json] = [item for item in result["findings"] if item["code"] == code]
    assert len(found) == 1, result["findings"]
    return found[0]
