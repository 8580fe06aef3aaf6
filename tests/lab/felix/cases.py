"""Seeded cases: a cluster, a batch that changes it, and flows. What is guarded follows docs/policy.md."""

import hashlib
import ipaddress
import itertools
import json
from dataclasses import asdict, dataclass, field

from ..client import Json
from ..store import resource
from . import objects
from .layout import (
    HOSTS,
    LINKS,
    LOOPBACK,
    OUTSIDE,
    PREFIX_LENGTHS,
    REMOTE,
    ROUTER,
    VXLAN_PORT,
    Flow,
    address,
    family_of,
)
from .objects import Dice

POLICY = "GlobalNetworkPolicy"
_OTHER_FLOWS = 60
_RANKS = {"Tier": 0, "GlobalNetworkSet": 0, "NetworkSet": 0, POLICY: 1, f"Staged{POLICY}": 1, "HostEndpoint": 2}


@dataclass
class Case:
    """`planted` is stored as it is, and `written` through calico_resource. `guarded` names the first flows."""

    seed: int
    release: str
    datastore: str
    nftables: bool
    cluster_type: str = "k8s,bgp"
    planted: list[Json] = field(default_factory=list)
    written: list[Json] = field(default_factory=list)
    batch: list[Json] = field(default_factory=list)
    state: str = "replaced"
    access: Json = field(default_factory=dict)
    flows: list[Flow] = field(default_factory=list)
    guarded: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:8]

    @property
    def writes(self) -> list[Json]:
        return sorted(self.batch, key=lambda item: _RANKS.get(item["kind"], 0), reverse=self.state == "absent")

    def guard(self, what: str, *flows: Flow) -> None:
        self.flows += flows
        self.guarded += [what] * len(flows)


def between(client: str, server: str, port: int, family: int = 4) -> Flow:
    return Flow(client, address(client, "eth0", family), server, address(server, "eth0", family), "TCP", port)


class _Maker:
    def __init__(self, seed: int, release: str, datastore: str) -> None:
        self.dice = Dice(seed)
        self.case = Case(seed, release, datastore, nftables=seed % 4 == 3)
        self.is_from_v32 = int(release.split(".")[1]) >= 32
        self.families = self.dice.choice([(4,), (4, 6)])
        self.has_vxlan = self.dice.chance(0.15)
        self.tiers = ["default", *self.dice.sample(["early", "early-b", "zone"], self.dice.choice([0, 0, 1, 2, 3]))]
        self.taken: set[str] = set()

    def make(self) -> Case:
        self.add_nodes()
        self.add_access()
        self.add_discovery()
        self.add_policy()
        self.add_batch()
        self.case.flows += [self.any_flow() for _ in range(_OTHER_FLOWS)]
        self.choose_dataplane()
        return self.case

    def choose_dataplane(self) -> None:
        case = self.case
        # Debian 12's nft refuses the rule that Felix writes for an ICMP code, so iptables runs those cases.
        case.nftables &= '"code"' not in json.dumps([case.planted, case.written, case.batch])
        if case.nftables:
            case.planted.insert(0, resource("FelixConfiguration", "default"))
            for item in case.planted + case.batch:
                if (item["kind"], item["metadata"]["name"]) == ("FelixConfiguration", "default"):
                    item["spec"]["nftablesMode"] = "Enabled"

    def add_nodes(self) -> None:
        dice, case = self.dice, self.case
        control_plane = dice.choice([["n1"], ["n1"], ["n1", "n2"]])
        for number, host in enumerate(HOSTS, 1):
            bgp = {
                f"ipv{each}Address": f"{address(host, 'eth0', each)}/{PREFIX_LENGTHS[each]}" for each in self.families
            }
            links = [{"name": link, "addresses": [address(host, link, each) for each in (4, 6)]} for link in LINKS]
            spec: Json = {"bgp": bgp} | dice.maybe(0.97, interfaces=links)
            if self.has_vxlan:
                spec["ipv4VXLANTunnelAddr"] = f"10.233.{number}.1"
            role = {"node-role.kubernetes.io/control-plane": ""} if host in control_plane else {}
            case.planted.append(resource("Node", host, spec, labels=objects.labels(dice) | role))
        if self.has_vxlan:
            case.written.append(resource("IPPool", "pods", {"cidr": "10.233.0.0/16", "vxlanMode": "Always"}))
        for what, clients, servers, port in (
            ("the API server", HOSTS, control_plane, 6443),
            ("the kubelet from the control plane", control_plane, HOSTS, 10250),
            ("etcd", HOSTS if case.datastore == "etcdv3" else control_plane, control_plane, 2379),
        ):
            case.guard(what, *(between(client, server, port) for client in clients for server in servers))
        case.guard(
            "etcd between its members", *(between(*pair, 2380) for pair in itertools.permutations(control_plane, 2))
        )
        if dice.chance(0.3):
            case.cluster_type += ",typha"
            case.guard("Typha", *(between(client, server, 5473) for client in HOSTS for server in HOSTS))
        if dice.chance(0.3):
            case.cluster_type += ",kubespray"
            inner = [Flow(host, LOOPBACK[4], host, LOOPBACK[4], "TCP", 6443) for host in HOSTS]
            case.guard("the API server on localhost", *inner)
        self.add_bgp()

    def add_bgp(self) -> None:
        dice, case = self.dice, self.case
        port, has_mesh = dice.choice([179, 179, 1790]), dice.chance(0.8)
        case.written.append(
            resource("BGPConfiguration", "default", {"listenPort": port, "nodeToNodeMeshEnabled": has_mesh})
        )
        for pair in itertools.permutations(HOSTS) if has_mesh else []:
            case.guard("BGP", *(between(pair[0], pair[1], port, family) for family in self.families))
        if dice.chance(0.3):
            host, family = dice.choice(HOSTS), dice.choice(self.families)
            spec = {"node": host, "peerIP": address(OUTSIDE, "eth0", family), "asNumber": 65000}
            case.written.append(resource("BGPPeer", "router", spec))
            case.guard("BGP", between(host, OUTSIDE, 179, family), between(OUTSIDE, host, port, family))

    def add_access(self) -> None:
        dice, case = self.dice, self.case
        port, family = dice.choice([22, 22, 2222]), dice.choice(self.families)
        link, source = "eth0", dice.choice(REMOTE[family])
        if dice.chance(0.5):
            what = "ssh"
            case.access["ssh"] = [{"port": port, "source": source}]
        else:
            what = "this run's ssh"
            if dice.chance(0.4):
                link, source = "eth1", address(OUTSIDE, "eth1", family)
            case.access["env"] = {"SSH_CONNECTION": f"{source} 50000 {address('n1', link, family)} {port}"}
        case.guard(what, *(Flow(OUTSIDE, source, host, address(host, link, family), "TCP", port) for host in HOSTS))
        for index in range(dice.choice([0, 1, 1, 2])):
            protocol, family = dice.choice(["TCP", "TCP", "UDP", "ICMP"]), dice.choice(self.families)
            port = dice.choice(objects.PORTS.get(protocol, [0]))
            protocol += "v6" * ((protocol, family) == ("ICMP", 6))
            network = dice.choice({4: ["198.51.100.4/30", "203.0.113.9"], 6: ["2001:db8:f::6/127"]}[family])
            opening: Json = {"protocol": protocol, "source": network} | ({"port": port} if port else {})
            opening |= dice.maybe(0.4, nodes=[dice.choice(HOSTS)])
            case.access.setdefault("keep_open", []).append(opening)
            for host, sender in itertools.product(opening.get("nodes", HOSTS), ipaddress.ip_network(network)):
                target = address(host, "eth0", family_of(network))
                case.guard(
                    f"keep_open[{index}]",
                    Flow(
                        OUTSIDE,
                        str(sender),
                        host,
                        target,
                        protocol,
                        port,
                        is_tunnel=self.is_tunnel(protocol, port, family),
                    ),
                )

    def add_discovery(self) -> None:
        """Each IPv6 flow needs it between its host and the peer, or the router if the peer is not on the link."""
        pairs = [(flow.source, flow.destination) for flow in self.case.flows]
        pairs += [(far, near) for near, far in pairs]
        for host, (link, prefixes) in itertools.product(HOSTS, LINKS.items()):
            own = address(host, link, 6)
            for neighbour in sorted(
                {far if far.startswith(prefixes[6]) else ROUTER for near, far in pairs if near == own}
            ):
                for (client, source), (server, target) in itertools.permutations([(host, own), (OUTSIDE, neighbour)]):
                    group = f"ff02::1:ff00:{target.rpartition(':')[2]}"
                    self.case.guard(
                        "IPv6 neighbour discovery",
                        Flow(client, source, server, group, "solicitation", link=link),
                        Flow(client, source, server, target, "advertisement", link=link),
                    )

    def is_tunnel(self, protocol: str, port: int, family: int) -> bool:
        return self.has_vxlan and (protocol, port, family) == ("UDP", VXLAN_PORT, 4)

    def fresh(self, names: list[str]) -> str:
        name = self.dice.choice([name for name in names if name not in self.taken])
        self.taken.add(name)
        return name

    def new_policy(self, kind: str = POLICY) -> Json:
        """The names differ in ways that an order by name, with or without the tier, would tell apart."""
        tier = self.dice.choice(["default", *self.tiers])
        name = self.fresh(["a", "a-b", "a0", "ab", "b", "b-1", "d", "e", "m", "m-m", "x", "y", "z"])
        is_bare = (tier == "default" or self.is_from_v32) and self.dice.chance(0.6)
        return objects.policy(self.dice, name if is_bare else f"{tier}.{name}", tier, kind)

    def new_endpoint(self, host: str) -> Json:
        return objects.endpoint(self.dice, self.fresh([f"{first}-{host}" for first in "pqrstuvw"]), host)

    def add_policy(self) -> None:
        dice, case = self.dice, self.case
        case.planted.append(resource("Tier", "default", {"order": 1_000_000, "defaultAction": "Deny"}))
        if case.datastore == "etcdv3":
            case.planted += [objects.profile(dice, name) for name in objects.PROFILES]
            case.planted += map(_as_kube_controllers_stores, objects.NAMESPACES)
        names = ["default", "node.n1", "node.n2"] + ["older", "newer"][
            : 2 if case.datastore == "etcdv3" else 1
        ] * self.is_from_v32
        for name in names:
            if dice.chance(0.65 if name == "default" else 0.2):
                settings = objects.failsafes(dice, name)
                settings["metadata"]["creationTimestamp"] = f"2020-0{1 + (name == 'newer')}-01T00:00:00Z"
                case.planted.append(settings)
        case.written += [objects.tier(dice, name) for name in self.tiers[1:]]
        case.written += [objects.network_set(dice, f"set{number}") for number in range(dice.randint(0, 2))]
        case.written += [objects.network_set(dice, "set", name) for name in objects.NAMESPACES if dice.chance(0.5)]
        case.written += [self.new_policy() for _ in range(dice.choice([1, 1, 2, 2, 3, 4, 6]))]
        if dice.chance(0.2):
            case.written.append(self.new_policy(f"Staged{POLICY}"))
        if dice.chance(0.8):
            case.written.append(_open_policy("rest", **dice.maybe(0.25, selector="has(role)")))
        for host, counts in (("n1", [0, 1, 1, 1, 2]), ("n2", [0, 1, 1, 2, 2, 2, 3, 3])):
            case.written += [self.new_endpoint(host) for _ in range(dice.choice(counts))]

    def stored(self, *kinds: str) -> list[Json]:
        return [item for item in self.case.written if item["kind"] in kinds]

    def aimed(self, policy: Json) -> Json:
        """Left to chance, few writes would concern a guarded flow."""
        dice, spec = self.dice, policy["spec"]
        if dice.chance(0.1):
            return policy
        for key in ("selector", "types"):
            spec.pop(key, None)
        spec["order"] = dice.choice([-1, -1, 0, 10])
        ports = sorted({flow.port for flow in self.case.flows if flow.protocol == "TCP"})
        for direction in [key for key in ("ingress", "egress") if key in spec] + ["ingress"]:
            deny = {"action": "Deny", "protocol": "TCP", "destination": {"ports": dice.sample(ports, 4)}}
            deny |= dice.maybe(0.4, source=objects.party(dice, 4, 0.3))
            spec.setdefault(direction, []).insert(dice.choice([0, 0, 1]), deny)
        return policy

    def any_write(self) -> Json:
        dice = self.dice
        old = dice.choice(self.stored(*_RANKS) + self.stored("HostEndpoint"))
        name, spec = old["metadata"]["name"], old["spec"]
        move = dice.choices(["policy", "endpoint", "staged", "set", "change"], [13, 5, 0.5, 0.5, 6])[0]
        if move in ("policy", "staged"):
            return self.aimed(self.new_policy(POLICY if move == "policy" else f"Staged{POLICY}"))
        if move == "endpoint":
            return self.new_endpoint(dice.choice(HOSTS))
        if move == "set":
            return objects.network_set(dice, "more", dice.choice(["", *objects.NAMESPACES]))
        if old["kind"] == "HostEndpoint":
            return objects.endpoint(dice, name, spec["node"])
        if old["kind"] == "Tier":
            return objects.tier(dice, name)
        if "nets" in spec:
            return objects.network_set(dice, name, old["metadata"].get("namespace", ""))
        return self.aimed(objects.policy(dice, name, spec["tier"], old["kind"]))

    def add_batch(self) -> None:
        dice, case = self.dice, self.case
        shape = dice.choices(["one", "several", "delete", "failsafes", "relabel", "hand over"], [9, 7, 2.5, 2, 0.7, 2])[
            0
        ]
        rest = [item for item in case.written if item["metadata"]["name"] == "rest"]
        if shape == "delete":
            case.state = "absent"
            case.batch = dice.some(self.stored(POLICY, "HostEndpoint", "GlobalNetworkSet", "NetworkSet") + rest * 6, 3)
        elif shape == "failsafes":
            names = ["default", "default", "node.n2"] + ["older"] * self.is_from_v32
            case.batch = [objects.failsafes(dice, dice.choice(names))]
        elif shape == "relabel" and self.is_from_v32:
            case.planted.append(objects.failsafes(dice, "older"))
            case.planted[-1]["spec"]["nodeSelector"] = "has(rack)"
            case.planted[-1]["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z"
            case.state, case.batch = "patched", [resource("Node", "n2", labels={"rack": "1"})]
        elif shape == "hand over" and rest:
            # Whether anything is blocked on the way depends on which comes first.
            case.batch = dice.sample([_open_policy("rest", selector="has(nothing)"), _open_policy("rest2")], 2)
        else:
            case.batch = [self.any_write() for _ in range(dice.randint(2, 4) if shape == "several" else 1)]
        unique = {
            (item["kind"], item["metadata"]["name"], item["metadata"].get("namespace")): item for item in case.batch
        }
        case.batch = list(unique.values())

    def any_flow(self) -> Flow:
        dice = self.dice
        family, link, host = dice.choice([4, 4, 6]), dice.choice(["eth0", "eth0", "eth1"]), dice.choice([*HOSTS, "n2"])
        near = (host, address(host, link, family))
        other = dice.choices([OUTSIDE, "remote", HOSTS[host == "n1"], host], [2, 4, 3, 1])[0]
        if other == "remote":
            near, far = (host, address(host, "eth0", family)), (OUTSIDE, dice.choice(REMOTE[family]))
        elif other == host and dice.chance(0.5):
            near = far = (host, LOOPBACK[family])
        else:
            far = (other, address(other, link, family))
        protocol = dice.choices(["TCP", "UDP", "ICMP" if family == 4 else "ICMPv6"], [6, 2.5, 1.5])[0]
        port = dice.choice(objects.PORTS.get(protocol, [0]))
        if self.has_vxlan and protocol == "UDP" and dice.chance(0.5):
            port = VXLAN_PORT
        client, server = (far, near) if dice.chance(0.6) else (near, far)
        return Flow(*client, *server, protocol, port, is_tunnel=self.is_tunnel(protocol, port, family))


def _open_policy(name: str, **spec: str) -> Json:
    allow = [{"action": "Allow"}]
    return resource(POLICY, name, {"tier": "default", "order": 1000, "ingress": allow, "egress": allow, **spec})


def _as_kube_controllers_stores(namespace: str) -> Json:
    labels = {f"pcns.{key}": namespace for key in ("projectcalico.org/name", "kubernetes.io/metadata.name")}
    allow = [{"action": "Allow"}]
    return resource("Profile", f"kns.{namespace}", {"ingress": allow, "egress": allow, "labelsToApply": labels})


def make_case(seed: int, release: str, datastore: str) -> Case:
    return _Maker(seed, release, datastore).make()
