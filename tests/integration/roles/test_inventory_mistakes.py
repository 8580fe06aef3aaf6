"""Mistakes in an inventory are named, and Kubespray's own names are none."""

import re

import yaml

from lab import run_module, run_playbook
from lab.inventories import cluster_of
from lab.kubespray_host import empty_host
from lab.sample import sample_inventory


def warnings_of(run):
    return [warning for task in run.tasks for warning in task.result.get("warnings", [])]


def test_misspelt_names_are_found_on_any_host(etcd, tmp_path):
    inventory = cluster_of("a", etcd, tmp_path)
    inventory["all"]["hosts"]["w1"]["local_asn"] = 65010
    inventory["all"]["children"]["calico_rrs"] = {"hosts": {"w1": None}}
    play = {
        "hosts": "cp1",
        "gather_facts": False,
        "vars": {"calico_peering_prun": True},
        "pre_tasks": [{"debug": {"msg": ""}, "register": "calico_config_outcome"}],
        "roles": ["calico_config", "calico_peering"],
    }

    run = run_playbook([play], inventory).ok()

    found = {tuple(re.findall(r"'(\w+)'", warning)[-2:]) for warning in warnings_of(run)}
    assert found == {
        ("calico_peering_prun", "calico_peering_prune"),
        ("local_asn", "local_as"),
        ("calico_rrs", "calico_rr"),
    }


def test_check_mode_says_when_it_takes_the_cluster_for_new(kube, tmp_path):
    inventory = cluster_of("a", kube, tmp_path)
    inventory["all"]["hosts"]["cp1"]["kube_config_dir"] = "/nowhere"
    play = {"hosts": "all", "gather_facts": False, "roles": ["calico_config"]}

    [warning] = warnings_of(run_playbook([play], inventory, args=["--check"]).ok())

    for words in ("cp1 has no /nowhere/admin.conf", "shows that Calico is installed", "kube_config_dir"):
        assert words in warning


def test_kubesprays_sample_has_no_mistake(kubespray_dir, tmp_path):
    groups = {"kube_control_plane": ["cp1"], "kube_node": ["w1"]}
    hosts = {host: empty_host(tmp_path / host) for host in ("cp1", "w1")}
    inventory = sample_inventory(tmp_path / "inventory", groups, hosts, {"peer_with_routr": 1}, kubespray_dir)
    play = {"hosts": "all", "gather_facts": False, "roles": ["calico_peering"]}

    run = run_playbook([play], inventory, args=["--check"]).ok()

    [mistake] = [warning for warning in warnings_of(run) if "no role reads" in warning]
    assert "'peer_with_routr'" in mistake


def test_no_name_of_kubesprays_inventories_or_roles_is_taken_for_a_mistake(kubespray_dir, tmp_path):
    variables, groups = set(), set()
    for pattern in (
        "inventory/**/*.y*ml",
        "tests/files/*.y*ml",
        "roles/**/defaults/**/*.y*ml",
        "roles/**/vars/**/*.y*ml",
    ):
        for file in kubespray_dir.glob(pattern):
            # The sample has most of its variables in comments.
            variables.update(re.findall(r"^(?:# ?)?([a-z]\w+):", file.read_text(), re.M))
    for file in [*kubespray_dir.glob("inventory/**/*.ini"), *kubespray_dir.glob("tests/**/*inventory*.j2")]:
        groups.update(re.findall(r"^(?:# ?)?\[([\w-]+)", file.read_text(), re.M))
    for file in kubespray_dir.glob("playbooks/*.yml"):
        for play in yaml.safe_load(file.read_text()):
            groups.update(re.findall(r"[\w-]+", str(play.get("hosts", ""))))
    assert len(variables) > 1000
    assert "kube_node" in groups
    ours = {"kube_control_plane", "kube_node", "calico_rr", "k8s_cluster", "kube-node", "calico-rr", "k8s-cluster"}
    names = {
        "variables": dict.fromkeys([*variables, "local_asn"], "cp1"),
        "groups": dict.fromkeys(groups - ours, "elsewhere"),
    }
    hosts = {"cp1": {"values": empty_host(tmp_path)}}
    document = {"current": "cp1", "runs_on": "cp1", "play": ["cp1"], "hosts": hosts, "names": names}

    [mistake] = run_module("calico_role_preflight", inventory=document).ok()["warnings"]

    assert "'local_asn'" in mistake
