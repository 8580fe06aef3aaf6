"""Measurements of the roles that write, on many hosts."""

from collections.abc import Iterator, Sequence

from lab import Store

from .fleet import Fleet
from .nodes import fill
from .setting import Cost, Setting
from .table import Row, time_row

BASELINE = "One `debug` task"
ROUTER, ROUTER_AS = "192.0.2.1", 65001
ROUTED = {"calico_network_backend": "bird", "peer_with_router": True, "peers": [{"router_id": ROUTER, "as": ROUTER_AS}]}


def cpu_row(work: str, size: int, ours: Sequence[Cost], baseline: Sequence[Cost], target: float) -> Row:
    mine, other = ([cost.cpu for cost in costs] for costs in (ours, baseline))
    return time_row(f"{work}, {size:,} hosts, CPU", BASELINE, mine, other, target)


def peer_names(hosts: Sequence[str]) -> list[str]:
    return sorted(f"{host}-{ROUTER}" for host in hosts)


def routed_fleet(setting: Setting, size: int) -> tuple[Store, Fleet]:
    store = setting.emptied()
    fill(store, size)
    return store, Fleet(setting, store, size, ROUTED)


def install(setting: Setting) -> Iterator[Row]:
    for size, rounds in setting.fleets():
        ours, baseline = [], []
        for _ in rounds:
            store, fleet = routed_fleet(setting, size)
            baseline.append(fleet.baseline())
            cost, output = fleet.play(roles=["calico_preflight", "calico_config", "calico_peering"])
            assert "Check the inventory and the cluster]" in output
            assert store.names("IPPool") == ["default-pool"]
            assert store.names("BGPPeer") == peer_names(fleet.names)
            ours.append(cost)
        yield cpu_row("Preflight, config and peering", size, ours, baseline, 6)


def roll(store: Store, fleet: Fleet, batches: int) -> float:
    """The CPU time of a rolling play over all hosts, ended after that many. Each batch has a BGPPeer to write."""
    due = peer_names(fleet.names[:batches])
    for name in due:
        store.edit_raw("BGPPeer", name, lambda peer: peer["spec"].update(asNumber=ROUTER_AS + 1))
    end = {"ansible.builtin.meta": "end_play", "when": f"inventory_hostname == '{fleet.names[batches - 1]}'"}
    cost, output = fleet.play(
        hosts="kube_control_plane:kube_node", serial=1, roles=["calico_peering"], post_tasks=[end]
    )
    assert all((store.get("BGPPeer", name) or {})["spec"]["asNumber"] == ROUTER_AS for name in due)
    assert output.count("PLAY [") == batches
    return cost.cpu


def serial(setting: Setting) -> list[Row]:
    sizes = [size for size, _ in setting.fleets()]
    few, many = 2, min(22, sizes[0])
    batch: dict[int, list[float]] = {size: [] for size in sizes}
    for size in sizes:
        store, fleet = routed_fleet(setting, size)
        fleet.play(roles=["calico_peering"])
        for _ in setting.rounds(3):
            short = roll(store, fleet, few)
            batch[size].append((roll(store, fleet, many) - short) / (many - few))
    small, large = sizes
    work = f"Peering with `serial: 1`, one more batch at {large:,} hosts, CPU"
    return [time_row(work, f"The same at {small:,} hosts", batch[large], batch[small], 2)]
