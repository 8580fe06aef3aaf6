"""What the guard against lockouts adds to a task, on hosts that have no failsafe ports and a full mesh."""

from collections.abc import Iterator
from statistics import median

from lab import Store, resource
from lab.client import Json

from .nodes import fill, node_address, node_name
from .setting import Cost, Setting
from .table import Row, duration

HOSTS, POLICIES, CONTROL_PLANE = 1000, 200, 3
SSH = [{"source": "192.0.2.9"}]


def _allow(source: Json, *ports: int) -> Json:
    rule = {"action": "Allow", "source": source}
    return rule | {"protocol": "TCP", "destination": {"ports": list(ports)}} if ports else rule


def _policy(number: int) -> Json:
    """Every second one selects all hosts. Each has a rule without ports, which no flow can skip."""
    rules = [
        _allow({"selector": f"team == 't{number}'"}),
        {"action": "Deny", "source": {"nets": [f"198.51.100.{number}/32"]}},
        _allow({"nets": [f"203.0.113.{number}/32"]}, 8000 + number, 9000 + number),
    ]
    selector = f"team == 't{number}'" if number % 2 else "all()"
    spec = {"order": number, "selector": selector, "ingress": rules, "egress": [{"action": "Log"}]}
    return resource("GlobalNetworkPolicy", f"team-{number}", spec)


def _firewall() -> list[Json]:
    addresses = [node_address(index) for index in range(HOSTS)]
    cluster = [_allow({"selector": "has(nodes)"}, 179, 2379, 2380, 6443, 10250), _allow({}, 22)]
    inner = _allow({"nets": ["127.0.0.0/8"]})
    endpoints = [
        resource(
            "HostEndpoint",
            node_name(index),
            {"node": node_name(index), "interfaceName": "*", "expectedIPs": [address]},
            labels={"team": f"t{index % POLICIES}"},
        )
        for index, address in enumerate(addresses)
    ]
    base = {"order": POLICIES, "ingress": [*cluster, inner], "egress": [{"action": "Allow"}]}
    return [
        resource("GlobalNetworkSet", "nodes", {"nets": addresses}, labels={"nodes": "all"}),
        resource("GlobalNetworkPolicy", "cluster", base),
        *map(_policy, range(1, POLICIES)),
        *endpoints,
    ]


def _added(setting: Setting, store: Store, work: str, definition: list[Json]) -> Iterator[Row]:
    costs: dict[str, list[Cost]] = {"fail": [], "ignore": []}
    for _ in setting.rounds(3):
        for on_harm, own in costs.items():
            cost, result = setting.run_module(
                store, "calico_resource", definition=definition, on_harm=on_harm, ssh=SSH, _ansible_check_mode=True
            )
            assert (result["changed"], result["findings"]) == (True, [])
            own.append(cost)
    cpu, bare_cpu = (median(cost.cpu for cost in own) for own in costs.values())
    memory, bare_memory = (max(cost.megabytes for cost in own) for own in costs.values())
    peer = "The same task with `on_harm: ignore`"

    def met(holds: bool) -> str:
        return "yes" if holds else "**no**"

    more_cpu, more_memory = cpu - bare_cpu, memory - bare_memory
    yield Row(work, peer, duration(cpu), duration(bare_cpu), f"+{more_cpu:.2f} s", "+2 s", met(more_cpu <= 2))
    figures = f"{memory:.1f} MB", f"{bare_memory:.1f} MB", f"+{more_memory:.1f} MB"
    yield Row("The same, peak memory", peer, *figures, "+64 MB", met(more_memory <= 64))


def guard(setting: Setting) -> Iterator[Row]:
    store = setting.emptied()
    fill(store, HOSTS)
    store.install_calico()
    role = {"node-role.kubernetes.io/control-plane": "true"}
    for index in range(CONTROL_PLANE):
        setting.run_module(store, "calico_node", name=node_name(index), labels=role)
    closed: Json = {"failsafeInboundHostPorts": [], "failsafeOutboundHostPorts": []}
    store.put(resource("FelixConfiguration", "default", closed))
    size = f"{HOSTS:,} hosts and {POLICIES} policies"
    yield from _added(setting, store, f"The guard, {size} all new, CPU", _firewall())
    setting.run_module(store, "calico_resource", definition=_firewall(), on_harm="ignore", ordered=False)
    changed = _policy(2)
    changed["spec"]["ingress"].pop()
    yield from _added(setting, store, f"The guard, {size} with one changed, CPU", [changed])
    changed["spec"]["ingress"].append({"action": "Deny", "protocol": "TCP", "destination": {"ports": [179]}})
    _, seen = setting.run_module(store, "calico_policy_info", definition=changed, ssh=SSH)
    assert [len(finding["nodes"]) for finding in seen["findings"]] == [HOSTS], "the guard must judge every host"
