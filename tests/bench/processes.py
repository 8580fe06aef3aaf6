"""Measurements of one process, without Ansible."""

import json
from collections import defaultdict

from lab import Store, resource
from lab.client import Json

from .nodes import node_name
from .setting import Cost, Setting
from .table import Row, memory_row, time_row

REFLECTORS = [node_name(index) for index in range(3)]


def cpu_and_memory(work: str, peer: str, ours: list[Cost], theirs: list[Cost], cpu: float, rss: float) -> list[Row]:
    return [
        time_row(f"{work}, CPU", peer, [cost.cpu for cost in ours], [cost.cpu for cost in theirs], cpu),
        peak_memory(peer, ours, theirs, rss),
    ]


def wall_time(work: str, peer: str, ours: list[Cost], theirs: list[Cost], target: float) -> Row:
    return time_row(work, peer, [cost.wall for cost in ours], [cost.wall for cost in theirs], target)


def peak_memory(peer: str, ours: list[Cost], theirs: list[Cost], target: float) -> Row:
    mine, other = ([cost.megabytes for cost in costs] for costs in (ours, theirs))
    return memory_row("The same, peak RSS", peer, mine, other, target)


def one_process(setting: Setting) -> list[Row]:
    store, node = setting.small, node_name(1)
    ours, theirs = [], []
    for _ in [None, *setting.rounds(30)]:
        cost, result = setting.run_module(store, "calico_node", name=node, route_reflector_cluster_id="1.0.0.1")
        assert result["changed"], "the peer's write did not happen"
        ours.append(cost)
        theirs.append(setting.run_peer(store, setting.peer.set_cluster_id(node, "1.0.0.2"))[0])
    return cpu_and_memory("One `calico_node` process", f"`{setting.peer.name} patch`", ours[1:], theirs[1:], 0.25, 10)


def list_nodes(setting: Setting, store: Store, size: int) -> Cost:
    cost, result = setting.run_module(store, "calico_resource_info", kind="Node")
    assert len(result["resources"]) == size
    return cost


def listing(setting: Setting) -> list[Row]:
    small, large, theirs = [], [], []
    for _ in [None, *setting.rounds(5)]:
        small.append(list_nodes(setting, setting.small, setting.small_size))
        large.append(list_nodes(setting, setting.large, setting.large_size))
        cost, output = setting.run_peer(setting.large, setting.peer.command("get", "nodes", "-o", "json"))
        assert len(json.loads(output)["items"]) == setting.large_size
        theirs.append(cost)
    work, peer = f"Listing {setting.large_size:,} Nodes", f"`{setting.peer.name} get nodes -o json`"
    return [
        *cpu_and_memory(work, peer, large[1:], theirs[1:], 0.33, 64),
        # Linear growth gives 10, and quadratic growth 100.
        wall_time("The same, time", f"Tortie on {setting.small_size:,} Nodes", large[1:], small[1:], 12),
    ]


def arrange(setting: Setting, *, mesh: bool) -> None:
    store = setting.large
    role: Json = {"unset": ["route_reflector_cluster_id"]} if mesh else {"route_reflector_cluster_id": "1.0.0.1"}
    for name in REFLECTORS:
        setting.run_module(store, "calico_node", name=name, labels={"reflector": None if mesh else "true"}, **role)
    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh, "asNumber": 64512}))
    if mesh:
        store.delete("BGPPeer", "reflectors")
    else:
        store.put(resource("BGPPeer", "reflectors", {"nodeSelector": "all()", "peerSelector": "has(reflector)"}))


def topology(setting: Setting) -> list[Row]:
    store = setting.large
    costs: dict[str, list[Cost]] = defaultdict(list)
    layouts = {"in full mesh": True, "behind reflectors": False}
    for _ in setting.rounds(5):
        costs["listing"].append(list_nodes(setting, store, setting.large_size))
        for layout, mesh in layouts.items():
            arrange(setting, mesh=mesh)
            cost, result = setting.run_module(store, "calico_topology_info", nodes=[node_name(len(REFLECTORS))])
            assert len(result["sessions"]) == (setting.large_size - 1 if mesh else len(REFLECTORS))
            costs[layout].append(cost)
    rows = []
    for layout in layouts:
        work, peer = f"`calico_topology_info`, {setting.large_size:,} Nodes {layout}", "Tortie's listing"
        rows += [
            wall_time(work, peer, costs[layout], costs["listing"], 3),
            peak_memory(peer, costs[layout], costs["listing"], 128),
        ]
    return rows
