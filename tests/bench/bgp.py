"""Measurements of the gate and the doctor, on a healthy full mesh of many hosts."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from lab.etcd_store import key
from lab.front import Front, Request
from lab.gateway import encode

from .birds import Birds
from .fleet import Fleet
from .nodes import fill
from .processes import peak_memory
from .roles import BASELINE, cpu_row
from .setting import Cost, Setting
from .table import Row, count_row


@dataclass
class Runs:
    ours: list[Cost] = field(default_factory=list)
    baseline: list[Cost] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    node_lists: list[int] = field(default_factory=list)

    def lists_row(self) -> Row:
        return count_row("The same, lists of all Nodes", "Its rounds of asking BIRD", max(self.node_lists), 1, 1)


def begins_node_list(request: Request) -> bool:
    """A list's later pages don't count."""
    if request.path.endswith("/kv/range"):
        return bool(json.loads(request.body)["key"] == encode(key("Node", "") + "/"))
    path, _, query = request.path.partition("?")
    return path == "/api/v1/nodes" and "continue=" not in query


def run_on_mesh(setting: Setting, role: str, size: int, rounds: range) -> Runs:
    store, runs = setting.emptied(), Runs()
    fill(store, size)
    with Front(store) as front, Birds(setting.lab.folder / "bird", size) as birds:
        settings = {
            "calico_network_backend": "bird",
            "calico_bgp_check_socket_dir": f"{birds.folder}/{{{{ inventory_hostname }}}}",
            # No host passes this without the datastore's word on each of its sessions.
            "calico_bgp_check_wait_for": "exact",
        }
        fleet = Fleet(setting, store, size, settings, via=front.url)
        fleet.play(hosts=fleet.names[0], roles=["calico_config"])
        for _ in rounds:
            runs.baseline.append(fleet.baseline())
            front.requests.clear()
            birds.asked.clear()
            cost, output = fleet.play(roles=[role])
            assert birds.asked == dict.fromkeys(fleet.names, 1), "it did not ask each BIRD in one round"
            runs.ours.append(cost)
            runs.outputs.append(output)
            runs.node_lists.append(sum(map(begins_node_list, front.requests)))
    assert all(runs.node_lists), "no list of Nodes passed the front end"
    return runs


def gate(setting: Setting) -> Iterator[Row]:
    for size, rounds in setting.fleets():
        runs = run_on_mesh(setting, "calico_bgp_check", size, rounds)
        yield cpu_row("The gate, all ready", size, runs.ours, runs.baseline, 7)
    yield runs.lists_row()


def doctor(setting: Setting) -> Iterator[Row]:
    for size, rounds in setting.fleets():
        runs = run_on_mesh(setting, "calico_doctor", size, rounds)
        for report in runs.outputs:
            assert "Errors: 0." in report, report[-4000:]
            assert f"{size} hosts answered: {size * (size - 1)} of their {size * (size - 1)} sessions" in report
        yield cpu_row("The doctor", size, runs.ours, runs.baseline, 9)
    yield peak_memory(BASELINE, runs.ours, runs.baseline, 256)
    yield runs.lists_row()
