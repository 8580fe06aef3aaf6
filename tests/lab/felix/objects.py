"""Random policy objects, from the fields of Calico's API."""

import random
from collections.abc import Sequence
from typing import Any, TypeVar

from ..client import Json
from ..store import resource
from .layout import LINKS, REMOTE, address

Item = TypeVar("Item")

PORTS = {"TCP": [22, 80, 179, 1790, 2222, 2379, 2380, 5473, 6443, 9100, 10250], "UDP": [53, 68, 4789, 9100]}
_RANGES = ["1:1023", "20:80", "2222:2379", "2380:6443", "9100:10250", "1024:65535", "10251:65535", "1:65535"]
_PORT_NAMES = ["admin", "metrics"]
_NETS = {
    4: [
        *["0.0.0.0/0", "192.0.2.0/24", "192.0.2.0/30", "192.0.2.1/32", "192.0.2.2/32", "192.0.2.50/32", "10.0.0.0/8"],
        *["10.1.0.2/31", "127.0.0.0/8", "198.51.100.0/24", "198.51.100.4/31", "198.51.100.7/32", "203.0.113.0/24"],
        "128.0.0.0/1",
    ],
    6: [
        "::/0",
        "2001:db8::/32",
        "2001:db8::/64",
        "2001:db8::2/128",
        "2001:db8:1::/64",
        "2001:db8:f::7/128",
        "::1/128",
        "fe80::/10",
        "ff02::/16",
    ],
}
_SELECTORS = [
    *["all()", "has(role)", "role == 'a'", "role == 'b'", "role != 'a'", "!has(zone)", "zone in {'east', 'west'}"],
    *["zone not in {'east'}", "role == 'a' || zone == 'west'", "has(role) && !(zone starts with 'ea')"],
    *["zone ends with 'st'", "has(inherited)", "zone contains 'es'", "projectcalico.org/namespace == 'web'"],
]
NAMESPACES = ["web", "db"]
_NAMESPACE_SELECTORS = ["global()", "global()", "all()", "projectcalico.org/name == 'web'", "!has(team)"]
_NAMESPACE_SELECTORS += ["kubernetes.io/metadata.name != 'web'"]
PROFILES = ["one", "two"]


class Dice(random.Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def some(self, items: Sequence[Item], most: int) -> list[Item]:
        return self.sample(items, self.randint(1, min(most, len(items))))

    def maybe(self, share: float, **fields: Any) -> Json:
        return fields if self.chance(share) else {}


def labels(dice: Dice) -> Json:
    return dice.maybe(0.8, role=dice.choice("ab")) | dice.maybe(0.5, zone=dice.choice(["east", "west"]))


def _ports(dice: Dice, protocol: str) -> list[int | str]:
    kinds: list[Sequence[int | str]] = [PORTS[protocol], _RANGES, _PORT_NAMES]
    return list(dict.fromkeys(dice.choice(dice.choices(kinds, [6, 2, 2])[0]) for _ in range(dice.randint(1, 4))))


def party(dice: Dice, family: int, share: float) -> Json:
    """Matches on who sends or receives, each with about that chance."""
    made = dice.maybe(share, nets=dice.some(_NETS[family], 3))
    made |= dice.maybe(share / 3, notNets=dice.some(_NETS[family][1:], 2))
    made |= dice.maybe(share, selector=dice.choice(_SELECTORS))
    made |= dice.maybe(share / 2, notSelector=dice.choice(_SELECTORS))
    made |= dice.maybe(share / 2, namespaceSelector=dice.choice(_NAMESPACE_SELECTORS))
    return made | dice.maybe(share / 20, serviceAccounts=dice.choice([{"names": ["robot"]}, {"selector": "!has(x)"}]))


def rule(dice: Dice, direction: str) -> Json:
    made: Json = {"action": dice.choices(["Allow", "Deny", "Pass", "Log"], [10, 5, 3, 1])[0]}
    protocol = dice.choices(["", "TCP", "UDP", "ICMP", "ICMPv6"], [6, 10, 3, 1, 1])[0]
    family = {"ICMP": 4, "ICMPv6": 6}.get(protocol) or dice.choice([4, 4, 4, 6])
    far, near = party(dice, family, 0.25), party(dice, family, 0.07)
    source, destination = (far, near) if direction == "ingress" else (near, far)
    made |= dice.maybe(0.1, ipVersion=family)
    if protocol in PORTS:
        made["protocol"] = {"TCP": 6, "UDP": 17}[protocol] if dice.chance(0.1) else protocol
        destination |= dice.maybe(0.65, ports=_ports(dice, protocol))
        destination |= dice.maybe(0.15, notPorts=_ports(dice, protocol))
        source |= dice.maybe(0.08, ports=_ports(dice, protocol))
        source |= dice.maybe(0.04, notPorts=_ports(dice, protocol))
        source |= dice.maybe(0.004, ports=["40000:50000"])
    elif protocol:
        message = {"type": dice.choice({4: [8, 8, 0, 3], 6: [128, 128, 129, 135, 136]}[family])}
        message |= dice.maybe(0.4, code=dice.choice([0, 0, 1]))
        made |= {"protocol": protocol, "ipVersion": family} | dice.choice([{}, {"icmp": message}, {"notICMP": message}])
    else:
        made |= dice.maybe(0.2, notProtocol=dice.choice(["TCP", "UDP", {4: "ICMP", 6: 58}[family]]))
    return made | {key: end for key, end in (("source", source), ("destination", destination)) if end}


def _rules(dice: Dice, directions: Sequence[str]) -> Json:
    return {direction: [rule(dice, direction) for _ in range(dice.randint(1, 4))] for direction in directions}


def _for_replies(made: Json) -> Json:
    other = {"source": "destination", "destination": "source"}
    return {other.get(key, key): value for key, value in made.items() if key != "icmp"}


def policy(dice: Dice, name: str, tier: str, kind: str = "GlobalNetworkPolicy") -> Json:
    spec: Json = {"tier": tier} | dice.maybe(0.8, order=dice.choice([-1, 0, 10, 10, 10, 10.5, 100]))
    spec |= dice.maybe(0.7, selector=dice.choice(_SELECTORS))
    spec |= dice.maybe(0.03, namespaceSelector=dice.choice(_NAMESPACE_SELECTORS[2:]))
    spec |= dice.maybe(0.02, serviceAccountSelector=dice.choice(["all()", "!has(x)"]))
    stage = dice.choices(["normal", "doNotTrack", "preDNAT"], [6, 2.5, 1.5])[0]
    directions = dice.choice([["ingress"], ["ingress"], ["egress"], ["ingress", "egress"], ["ingress", "egress"]])
    spec |= _rules(dice, ["ingress"] if stage == "preDNAT" else directions)
    if stage == "normal":
        spec |= dice.maybe(0.1, types=dice.choice([["Ingress"], ["Egress"], ["Ingress", "Egress"]]))
        spec |= dice.maybe(0.2, applyOnForward=True)
        for direction in directions:
            spec[direction] += dice.choice([[], [{"action": "Pass"}], [{"action": "Allow"}]])
    else:
        spec |= {stage: True, "applyOnForward": True}
    if stage == "doNotTrack" and dice.chance(0.6):
        spec["egress" if directions[0] == "ingress" else "ingress"] = [*map(_for_replies, spec[directions[0]])]
    return resource(kind, name, spec)


def tier(dice: Dice, name: str) -> Json:
    """The tier `default` has the order 1,000,000."""
    order = dice.maybe(0.9, order=dice.choice([1, 100, 100, 1_000_000, 2_000_000]))
    return resource(
        "Tier", name, order | dice.choice([{}, {"defaultAction": "Deny"}, *[{"defaultAction": "Pass"}] * 3])
    )


def network_set(dice: Dice, name: str, namespace: str = "") -> Json:
    nets = dice.some([*_NETS[4], *_NETS[6], *REMOTE[4][:2]], 4)
    if namespace:
        return resource("NetworkSet", name, {"nets": nets}, labels=labels(dice), namespace=namespace)
    return resource("GlobalNetworkSet", name, {"nets": nets}, labels=labels(dice))


def profile(dice: Dice, name: str) -> Json:
    spec = _rules(dice, ["ingress", "egress"])
    for rules in spec.values():
        rules.extend(dice.choice([[], [{"action": "Allow"}]]))
    return resource("Profile", name, spec | {"labelsToApply": labels(dice) | dice.maybe(0.5, inherited="yes")})


def endpoint(dice: Dice, name: str, host: str) -> Json:
    link = dice.choice(["eth0", "eth0", "eth0", "eth1"])
    own = [address(host, link, family) for family in dice.choice([[4], [4, 6], [4, 6], [6]])]
    every = [address(host, each, family) for each in LINKS for family in (4, 6)]
    shapes: list[tuple[Json, float]] = [
        ({"interfaceName": "*"} | dice.maybe(0.8, expectedIPs=dice.choice([own, every])), 8),
        ({"interfaceName": link} | dice.maybe(0.7, expectedIPs=own), 8),
        ({"expectedIPs": dice.choice([own, own, own, every])}, 4),
        ({"interfaceName": dice.choice(["eth7", "lo"])}, 1),
    ]
    spec = {"node": host} | dice.choices([shape for shape, _ in shapes], [weight for _, weight in shapes])[0]
    names = ["projectcalico-default-allow"] * 4 + PROFILES * 2 + ["missing", "kns.web"]
    spec |= dice.maybe(0.6, profiles=list(dict.fromkeys(dice.some(names, 2))))
    named = [(name, dice.choice(["TCP", "TCP", "UDP"])) for name in dice.some(_PORT_NAMES, 2)]
    ports = [{"name": name, "protocol": protocol, "port": dice.choice(PORTS[protocol])} for name, protocol in named]
    return resource("HostEndpoint", name, spec | dice.maybe(0.6, ports=ports), labels=labels(dice))


def failsafes(dice: Dice, name: str) -> Json:
    def ports() -> list[Json]:
        usual = [("TCP", port) for port in PORTS["TCP"]] + [("UDP", port) for port in PORTS["UDP"]]
        return [
            {"protocol": dice.choice([protocol, protocol.lower()]), "port": port}
            | dice.maybe(0.25, net=dice.choice([*_NETS[4], *_NETS[6], "192.0.2.1"]))
            for protocol, port in dice.sample(usual, dice.choice([0, 3, 8, 12]))
        ]

    spec = dice.maybe(0.8, failsafeInboundHostPorts=ports()) | dice.maybe(0.6, failsafeOutboundHostPorts=ports())
    spec |= dice.maybe(0.25, disableConntrackInvalidCheck=dice.chance(0.7))
    if name != "default" and not name.startswith("node."):
        spec["nodeSelector"] = dice.choice(_SELECTORS[:5])
    return resource("FelixConfiguration", name, spec)
