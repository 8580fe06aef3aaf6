"""Seeded BGP topologies, sound and faulty."""

import random

from ..client import Json
from ..store import resource
from .designs import peer, settings

SELECTORS = ["all()", "has(rr)", "!has(rr)", "rack == 'a'", "rack == 'b'", "rack != 'a'", "rack == 'nowhere'"]
SELECTORS += [f"rack == '{rack}' && {test}has(rr)" for rack in "ab" for test in ("", "!")] + ["rack == 'a' || has(rr)"]
_ROUTERS = ["203.0.113.2", "[2001:db8:f::1]:179", "2001:db8:f::1"]
_ROUTERS += [f"203.0.113.1{port}" for port in ("", "", ":180", ":179", ":0179", ":0264")]


def _nodes(dice: random.Random) -> list[Json]:
    """Several nodes from each of a few moulds, so that classes have more members than the sample takes."""
    nodes: list[Json] = []
    # Of one, two and three digits, since confd compares addresses as text.
    numbers = dice.sample([*range(1, 21), *range(95, 106)], 20)
    for _ in range(dice.randint(1, 5)):
        labels, common = {"rack": dice.choice("ab")}, {}
        if dice.random() < 0.45:
            labels["rr"] = "true"
            common["routeReflectorClusterID"] = dice.choice(["1.0.0.1", "1.0.0.1", "1.0.0.2", "1.0.0.3"])
        families = dice.choices([(4,), (4, 6), (6,), ()], [10, 8, 1, 1])[0]
        as_plan = dice.choice(["global"] * 7 + ["shared", "shared", "own"])
        for _ in range(dice.choice([1, 1, 2, 4])):
            number = numbers.pop()
            networks = {4: f"192.0.2.{number}/24", 6: f"2001:db8::{number}/64"}
            bgp: Json = {f"ipv{family}Address": networks[family] for family in families} | common
            if as_plan != "global":
                bgp["asNumber"] = 65001 if as_plan == "shared" else 65100 + number
            nodes.append(resource("Node", f"n{number}", {"bgp": bgp} if families else {}, labels=labels))
    return nodes


def _peer(dice: random.Random, name: str, nodes: list[Json], minor: int) -> Json:
    some_node = dice.choice(nodes)["metadata"]["name"]
    spec: Json = dice.choice([{}, {"node": some_node}] + [{"nodeSelector": dice.choice(SELECTORS)}] * 4)
    if dice.random() < 0.08 and minor >= 31:
        spec["reversePeering"] = "Manual"
    if dice.random() < 0.15 and minor >= 31:
        spec["localASNumber"] = dice.choice([64512, 65001])
    if dice.random() < 0.6:
        spec.pop("localASNumber", None)
        return peer(name, peerSelector=dice.choice(SELECTORS), **spec)
    bgp = dice.choice(nodes)["spec"].get("bgp", {})
    if dice.random() < 0.35 or not bgp:
        return peer(name, peerIP=dice.choice(_ROUTERS), asNumber=dice.choice([64512, 65500]), **spec)
    address = dice.choice([value for key, value in bgp.items() if key.endswith("Address")]).partition("/")[0]
    address = dice.choice([address, address, address, address.upper(), address.replace("::", "::0")])
    if dice.random() < 0.2:
        address = f"{f'[{address}]' if ':' in address else address}:{dice.choice([179, 1790])}"
    if dice.random() < 0.1:
        spec["numAllowedLocalASNumbers"] = 1
    return peer(name, peerIP=address, asNumber=dice.choice([bgp.get("asNumber", 64512)] * 5 + [65001]), **spec)


def random_cluster(seed: int, version: str) -> list[Json]:
    """Node nK has the addresses of the lab's machine K. No field is newer than the release."""
    dice = random.Random(seed)
    nodes = _nodes(dice)
    names = [item["metadata"]["name"] for item in nodes]
    peers = [_peer(dice, f"p{number}", nodes, int(version.split(".")[1])) for number in range(dice.randint(0, 5))]
    if dice.random() < 0.2:
        selector = dice.choice(SELECTORS)
        peers += [peer(f"{name}-own", node=name, peerSelector=selector) for name in names if dice.random() < 0.8]
    common = dice.choice([{}] * 6 + [{"listenPort": 179}, {"listenPort": 1790}, {"asNumber": 65001}])
    own = [resource("BGPConfiguration", f"node.{names[0]}", {"listenPort": 1790})] if dice.random() < 0.2 else []
    release = resource("ClusterInformation", "default", {"calicoVersion": version, "datastoreReady": True})
    return [*nodes, *peers, *own, settings(nodeToNodeMeshEnabled=dice.random() < 0.3, **common), release]
