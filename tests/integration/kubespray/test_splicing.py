"""Which of Kubespray's tasks the override replaces, and when it knows too little to replace any."""

import importlib.util
import json
import random

import pytest
import yaml

from lab import ROOT
from lab.override import OVERRIDE

KNOWN = yaml.safe_load((OVERRIDE / "tortie_override/vars/main/install.yml").read_text())["_tortie_known"]
KEPT = [
    *("Stock certificates", "Tortie's wait", "Stock CRDs", "Stock fact for the manifest", "Tortie's settings"),
    *("Stock manifest", "Stock CNI install", "Tortie's peerings"),
]
MERGE = """    - set_fact: {merged: "{{ {} | combine({'spec': {'nftablesMode': 'On'}}) }}"}\n"""
IN_YAML = "kind: IPReservation\nspec:\n  reservedCIDRs: [192.0.2.0/24]"
PER_NODE = '{"kind": "FelixConfiguration", "metadata": {"name": "node.{{ inventory_hostname }}"}}'


def apply(text):
    return f"    - command: {json.dumps({'cmd': 'calicoctl.sh apply -f -', 'stdin': text})}\n"


@pytest.fixture(scope="module")
def plugin():
    spec = importlib.util.spec_from_file_location("tortie_install", ROOT / "plugins/lookup/tortie_install.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def role(tree):
    return tree / "roles/network_plugin/calico"


def kept_tasks(plugin, role):
    laid_out = plugin.lay_out(role, KNOWN)
    assert "role" in laid_out, laid_out
    return yaml.safe_load((role / laid_out["role"] / "tasks/install.yml").read_text())


def test_the_other_tasks_stay_as_they_are_however_the_file_was_saved(plugin, role):
    file = role / "tasks/install.yml"
    stock = {task["name"]: task for task in yaml.safe_load(file.read_text())}
    kept = kept_tasks(plugin, role)

    assert [task["name"] for task in kept] == KEPT
    assert all(task == stock[task["name"]] for task in kept if task["name"].startswith("Stock"))
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert kept_tasks(plugin, role) == kept


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("install", '"spec": {"wire', '"spec": {"nftablesMode": "On", "wire', "FelixConfiguration nftablesMode: On"),
        ("install", '"spec": {"node', '"spec": {"logSeverityScreen": "Debug", "node', "logSeverityScreen: Debug"),
        (
            "install",
            '"spec": {"node',
            '"spec": {"natOutgoing": {{ nat_outgoing }}, "node',
            "ation natOutgoing",
        ),
        ("install", "calico_wireguard_enabled", "calico_wireguard_v6", "reads calico_wireguard_v6"),
        ("install", "get ippool", "delete ippool old", "runs calicoctl delete ippool old"),
        ("install", "get ippool", "get ippool -o yaml | calicoctl.sh replace -f -", "calicoctl.sh replace"),
        ("install", "  block:\n", "  block:\n    - command: kubectl patch felixconfiguration\n", "runs kubectl patch"),
        ("install", "  block:\n", "  block:\n    - command: {argv: [kubectl, patch]}\n", "runs kubectl"),
        ("install", "  block:\n", "  block:\n    - uri: {url: x, method: PUT}\n", "uses uri"),
        ("install", "  block:\n", "  block:\n" + MERGE, "FelixConfiguration nftablesMode: On"),
        (
            "install",
            "  block:\n",
            "  block:\n" + apply(IN_YAML),
            "reservedCIDRs",
        ),
        ("install", "  block:\n", "  block:\n" + apply(PER_NODE), "one more call writes FelixConfiguration"),
        ("install", '"spec": {"node', '"spec": {"serviceClusterIPs": [], "node', "serviceClusterIPs: []"),
        ("install", '"IPPool"', '"IPReservation"', "no call of calicoctl writes IPPool"),
        ("install", "  block:\n", "  block:\n    - copy: {dest: x}\n", "uses copy"),
        ("install", "{{ standin_port }}", "{{ standin_pools.rc }}", "other tasks need standin_pools"),
        ("install", "peer_with_calico_rr.yml", "'{{ which }}.yml'", "can't be followed"),
        ("install", "---\n", "- [", "it can't be read"),
        ("install", "---\n", "#" * 2**20, "install.yml is larger than 1 MiB"),
        ("peer_with_calico_rr", "rr-mesh}", "rr-mesh}, spec: {keepaliveTime: 5s}", "BGPPeer keepaliveTime: 5s"),
        ("peer_with_calico_rr", "name: rr-mesh", "name: '{{ item.zone }}'", "reads item.zone"),
    ],
    ids=lambda value: value[:30],
)
def test_what_it_does_not_know_is_named(plugin, role, file, old, new, reason):
    path = role / f"tasks/{file}.yml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))

    assert reason in plugin.lay_out(role, KNOWN)["unknown"]


def test_a_fact_that_a_template_reads_is_still_set(plugin, role):
    (role / "templates/new.j2").write_text("{{ nodeToNodeMeshEnabled }}")

    assert "Stock choice of mesh" in [task["name"] for task in kept_tasks(plugin, role)]


def test_a_damaged_file_is_either_unknown_or_rid_of_calicoctl(plugin, role):
    file = role / "tasks/install.yml"
    lines = file.read_text().splitlines()
    chance = random.Random(13)
    verdicts = set()
    for _ in range(60):
        damaged = list(lines)
        damaged[chance.randrange(len(lines))] = chance.choice([*lines, "", "- 1", "  vars: 2", "  block: {a: b}"])
        file.write_text("\n".join(damaged))
        laid_out = plugin.lay_out(role, KNOWN)
        verdicts |= set(laid_out)
        if "role" in laid_out:
            assert "calicoctl.sh apply" not in (role / laid_out["role"] / "tasks/install.yml").read_text()
    assert verdicts == {"role", "unknown"}


def test_every_real_tree_is_known(plugin, kubespray_dir):
    role = kubespray_dir / "roles/network_plugin/calico"
    stock = {task["name"]: task for task in yaml.safe_load((role / "tasks/install.yml").read_text())}

    kept = kept_tasks(plugin, role)

    assert [task["name"] for task in kept if task != stock.get(task["name"])] == [
        f"Tortie's {step}" for step in ("wait", "settings", "peerings")
    ]
    assert [task["name"] for task in kept if "calicoctl" in str(task)] == [
        "Calico | Copy calicoctl binary from download dir",
        "Calico | Install calicoctl wrapper script",
    ]
