import os
import shutil
import threading
from pathlib import Path

import pytest

from lab import resource

ROLE = "calico_route_reflector"
LABEL = "i-am-a-route-reflector"


def cluster_id(store, node):
    return store.get("Node", node)["spec"].get("bgp", {}).get("routeReflectorClusterID")


def failure(run, host):
    assert run.returncode != 0, run.output
    return run.find(host=host, status="failed")[-1].result


def add_reflectors(store, *names, mesh):
    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh}))
    for name in names:
        labels = {LABEL: "true", "calico-rr-id": "a", "rack": "1"}
        store.add_node(name, labels=labels, routeReflectorClusterID="1.0.0.1")


def test_check_mode_predicts_the_one_write_and_a_second_run_makes_none(cluster):
    store = cluster.store
    store.add_node("rr1.example.org")
    store.add_node("rr2")
    cluster.hosts["rr1"] |= {"kube_override_hostname": "{{ inventory_hostname }}.example.org", "calico_rr_id": 0}
    cluster.hosts["rr2"] |= {"kube_override_hostname": "", "cluster_id": "1.0.0.2"}
    cluster.wipe("cp1")  # A worker's own rights must be enough.
    before = store.versions()

    predicted = cluster.run(ROLE, "calico_rr", "--check", "--diff").ok(changed=True)
    assert store.versions() == before
    real = cluster.run(ROLE, "calico_rr", "--diff").ok()
    after = store.versions()
    cluster.run(ROLE, "calico_rr").ok(changed=False)

    assert store.versions() == after
    for host in ("rr1", "rr2"):
        [prediction], [write] = (run.find(host=host, status="changed") for run in (predicted, real))
        assert prediction.result["diff"] == write.result["diff"]
        ran = [task.action for task in real.find(host=host) if task.status != "skipped"]
        assert ran == ["ansible.builtin.validate_argument_spec", "calico_role_reflector"]
    assert (cluster_id(store, "rr1.example.org"), cluster_id(store, "rr2")) == ("1.0.0.1", "1.0.0.2")
    assert store.get("Node", "rr1.example.org")["metadata"]["labels"]["calico-rr-id"] == "0"
    labels = store.get("Node", "rr2")["metadata"]["labels"]
    assert labels[LABEL] == "true"
    assert "calico-rr-id" not in labels


def test_it_waits_for_the_node_to_register(etcd_cluster):
    registration = threading.Timer(4, etcd_cluster.store.add_node, ["rr1"])
    registration.start()
    run = etcd_cluster.run(ROLE, "rr1")
    registration.join()
    run.ok(changed=True)
    assert cluster_id(etcd_cluster.store, "rr1") == "1.0.0.1"


def test_bad_input_names_its_cause_and_writes_nothing(etcd_cluster):
    store = etcd_cluster.store
    add_reflectors(store, "rr1.example.org", mesh=True)
    etcd_cluster.vars["kube_override_hostname"] = "rr1.example.org"
    before = store.versions()
    cases = {
        "blank": ({"cluster_id": ""}, "invalid_argument", "Set cluster_id"),
        "null": ({"cluster_id": None}, "invalid_argument", "Set cluster_id"),
        "no address": ({"cluster_id": "banana"}, "invalid_argument", "banana"),
        "quote": ({"calico_rr_id": "a' || all() || x == '"}, "invalid_argument", "calico-rr-id"),
        "datastore": ({"calico_datastore": "ectd"}, "invalid_argument", "calico_datastore"),
        "name": ({"kube_override_hostname": "", "calico_route_reflector_timeout": 3}, "not_found", "rr1.example.org"),
    }
    outcomes = etcd_cluster.each(ROLE, {case: row[0] for case, row in cases.items()}, "rr1")
    for case, (_, kind, text) in cases.items():
        assert outcomes[case]["error_kind"] == kind, outcomes[case]
        assert text in outcomes[case]["msg"]
    assert store.versions() == before


def test_a_refused_write_passes_on_the_servers_words_and_none_is_tried_without_need(kube_cluster):
    store = kube_cluster.store
    add_reflectors(store, "rr1", mesh=True)
    store.add_node("rr2")
    for host in ("rr1", "rr2"):
        folder = kube_cluster.hosts[host]["calico_common_cni_config_dir"]
        shutil.copy(store.kubeconfigs["node-reader"], f"{folder}/calico-kubeconfig")
    run = kube_cluster.run(ROLE, "calico_rr")
    assert failure(run, "rr2")["error_kind"] == "forbidden"
    assert "nodes/status" in failure(run, "rr2")["msg"]
    assert (run.stats["rr1"]["failures"], run.stats["rr1"]["changed"]) == (0, 0)


def test_the_control_plane_writes_for_a_host_without_credentials(cluster):
    cluster.store.add_node("rr1")
    cluster.store.add_node("rr2")
    cluster.wipe("rr2")
    legacy = cluster.folder / "calico-rr.env"  # so that rr1, which has credentials, leaves the usual path too
    legacy.write_text("legacy\n")
    cluster.hosts["rr1"][f"{ROLE}_legacy_environment"] = str(legacy)
    cluster.run(ROLE, "calico_rr", "--limit", "calico_rr").ok(changed=True)
    assert [cluster_id(cluster.store, node) for node in ("rr1", "rr2")] == ["1.0.0.1", "1.0.0.1"]


def test_without_any_credentials_check_mode_predicts_and_a_real_run_names_the_file(cluster):
    cluster.wipe()
    assert "1.0.0.1" in cluster.run(ROLE, "rr1", "--check", "--diff").ok(changed=True).output
    result = failure(cluster.run(ROLE, "rr1"), "rr1")
    assert result["error_kind"] == "config"
    assert str(cluster.folder / "new/cp1") in result["msg"]


def test_check_mode_does_not_wait_for_a_node_that_has_yet_to_register(cluster):
    run = cluster.run(ROLE, "rr1", "--check", "--diff").ok(changed=True)
    assert "1.0.0.1" in str(run.find(status="changed")[0].result["diff"])
    assert cluster.store.names("Node") == []


def test_the_legacy_service_is_stopped_before_its_files_go(etcd_cluster, tmp_path):
    etcd_cluster.store.add_node("rr1")
    unit, settings = (Path(etcd_cluster.hosts["rr1"][f"{ROLE}_legacy_{name}"]) for name in ("unit", "environment"))
    for file in (unit, settings):
        file.parent.mkdir(exist_ok=True)
        file.write_text("legacy\n")
    log, systemctl = tmp_path / "calls", tmp_path / "bin/systemctl"
    systemctl.parent.mkdir()
    systemctl.write_text(
        f'#!/bin/sh\n[ -e {unit} ] && echo "$*" >>{log} || echo "$* (deleted)" >>{log}\n'
        "case $1 in show) printf 'LoadState=loaded\\nActiveState=active\\n';; is-enabled) echo enabled;; esac\n"
    )
    systemctl.chmod(0o755)
    play = {"hosts": "rr1", "roles": [ROLE], "environment": {"PATH": f"{systemctl.parent}:{os.defpath}"}}

    etcd_cluster.plays([play], "--check").ok(changed=True)
    assert unit.exists()
    assert "stop" not in log.read_text()
    etcd_cluster.plays([play]).ok(changed=True)

    calls = log.read_text().splitlines()
    assert {"stop calico-rr.service", "disable calico-rr.service", "daemon-reload (deleted)"} <= set(calls)
    assert not unit.exists()
    assert not settings.exists()
    assert cluster_id(etcd_cluster.store, "rr1") == "1.0.0.1"


def test_absent_undoes_it_but_keeps_the_last_reflector_while_the_mesh_is_off(cluster):
    store = cluster.store
    add_reflectors(store, "rr1", "rr2", mesh=False)
    cluster.vars[f"{ROLE}_state"] = "absent"

    cluster.run(ROLE, "rr1").ok(changed=True)
    node = store.get("Node", "rr1")
    assert node["spec"]["bgp"] == {"ipv4Address": "192.0.2.10/24"}
    assert {LABEL, "calico-rr-id", "rack"} & set(node["metadata"]["labels"]) == {"rack"}

    before = store.versions()
    run = cluster.run(ROLE, "calico_rr")
    assert "migrate_to_mesh" in failure(run, "rr2")["msg"]
    assert run.stats["rr1"]["failures"] == 0
    assert store.versions() == before

    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": True}))
    cluster.run(ROLE, "calico_rr").ok(changed=True)
    assert cluster_id(store, "rr2") is None


@pytest.mark.parametrize(
    ("keywords", "args", "left"),
    [
        ({}, [], {2}),
        ({}, ["--check"], {2}),
        ({"serial": 1}, [], {1}),
        ({"serial": 1}, ["--check"], {2}),
        ({"strategy": "free"}, [], {1, 2}),
    ],
)
def test_removing_every_reflector_in_one_play_is_refused(etcd_cluster, keywords, args, left):
    add_reflectors(etcd_cluster.store, "rr1", "rr2", mesh=False)
    play = {"hosts": "calico_rr", "roles": [{"role": ROLE, f"{ROLE}_state": "absent"}], **keywords}
    run = etcd_cluster.plays([play], *args)
    assert "no route reflector would remain" in run.find(status="failed")[0].result["msg"]
    assert sum(cluster_id(etcd_cluster.store, node) is not None for node in ("rr1", "rr2")) in left


def add_groups(store, *, mesh, **groups):
    """Each node is in the group that is given for it, and those named rr* are its reflectors."""
    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh}))
    store.put(resource("BGPPeer", "rr-mesh", {"nodeSelector": f"has({LABEL})", "peerSelector": f"has({LABEL})"}))
    for group in set(groups.values()):
        selectors = {"nodeSelector": f"group == '{group}'", "peerSelector": f"calico-rr-id == '{group}'"}
        store.put(resource("BGPPeer", f"group-{group}", selectors))
    for number, (name, group) in enumerate(groups.items(), start=101):
        reflects = name.startswith("rr")
        labels = {"group": str(group)} | ({LABEL: "true", "calico-rr-id": str(group)} if reflects else {})
        bgp = {"routeReflectorClusterID": f"1.0.0.{group}"} if reflects else {}
        store.add_node(name, ipv4=f"192.0.2.{number}/24", labels=labels, **bgp)


@pytest.mark.parametrize(("mesh", "cut_off"), [(False, "w1"), (True, "rr1, w1")])
def test_absent_keeps_the_only_reflector_of_a_group(etcd_cluster, mesh, cut_off):
    store = etcd_cluster.store
    add_groups(store, mesh=mesh, cp1=1, rr1=1, w1=2, rr2=2)
    etcd_cluster.vars[f"{ROLE}_state"] = "absent"
    before = store.versions()

    assert f"routes would be lost on {cut_off}." in failure(etcd_cluster.run(ROLE, "rr2"), "rr2")["msg"]
    assert store.versions() == before
    if mesh:
        etcd_cluster.run(ROLE, "calico_rr").ok(changed=True)
        assert [cluster_id(store, node) for node in ("rr1", "rr2")] == [None, None]


def test_absent_does_not_count_a_reflector_without_an_address(cluster):
    store = cluster.store
    add_groups(store, mesh=False, cp1=1, rr1=1, w1=1, rr2=1)
    store.run("calico_node", name="rr1", unset=["ipv4_address", "ipv6_address"]).ok(changed=True)
    cluster.vars[f"{ROLE}_state"] = "absent"
    before = store.versions()

    assert "routes would be lost on cp1, w1." in failure(cluster.run(ROLE, "rr2"), "rr2")["msg"]
    assert store.versions() == before
    cluster.run(ROLE, "rr1").ok(changed=True)


def test_absent_is_not_held_up_by_a_node_that_was_cut_off_already(etcd_cluster):
    store = etcd_cluster.store
    add_groups(store, mesh=False, cp1=1, rr1=1, rr2=1, w1=2)

    etcd_cluster.run(ROLE, "rr2", **{f"{ROLE}_state": "absent"}).ok(changed=True)

    assert cluster_id(store, "rr2") is None


def test_absent_warns_when_only_the_former_reflector_is_cut_off(etcd_cluster):
    add_groups(etcd_cluster.store, mesh=False, cp1=1, rr1=1, rr2=2)

    run = etcd_cluster.run(ROLE, "rr2", **{f"{ROLE}_state": "absent"}).ok(changed=True)

    assert (
        "As an ordinary node, rr2 lacks routes"
        in run.find("control plane's credentials", status="changed")[0].result["warnings"][0]
    )


def test_a_reflector_that_left_and_came_back_counts_again(etcd_cluster):
    add_reflectors(etcd_cluster.store, "rr1", "rr2", mesh=False)
    steps = [("rr1", "absent"), ("rr1", "present"), ("rr2", "absent"), ("w1", "absent")]
    plays = [{"hosts": host, "roles": [{"role": ROLE, f"{ROLE}_state": state}]} for host, state in steps]
    run = etcd_cluster.plays(plays).ok()
    assert [cluster_id(etcd_cluster.store, node) for node in ("rr1", "rr2")] == ["1.0.0.1", None]
    assert "There is no Node w1" in run.output
