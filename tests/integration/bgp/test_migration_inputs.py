"""What the migrations make of their variables and of the inventory."""

import pytest

from lab import ROOT, run_playbook, unreachable_host
from lab.inventories import cluster_of, stored_mesh

THERE = ROOT / "playbooks/migrate_to_route_reflectors.yml"
BACK = ROOT / "playbooks/migrate_to_mesh.yml"
REFLECTOR = {"rr1": {"cluster_id": "1.0.0.1"}}


def test_a_string_of_ignored_peers_names_whole_nodes(cluster):
    inventory = cluster.boot("cp", "rr1", "w1", "w10").inventory(REFLECTOR)
    as_text = {"calico_migration_ignore_peers": "w10, rr10"}

    run = run_playbook(THERE, inventory, extra_vars=as_text, args=["--check"]).ok()
    assert {look.host for look in run.find("BIRD's sessions", status="ok")} == {"cp", "rr1", "w1"}

    (refusal,) = run_playbook(THERE, inventory, extra_vars=as_text, args=["--limit=cp,rr1"]).find(status="failed")
    assert "leaves out w1." in refusal.result["msg"]


def test_an_ignored_control_plane_host_is_not_used(cluster):
    inventory = cluster.boot("cp", "rr1").inventory(REFLECTOR, calico_migration_pause=0)
    down = unreachable_host()
    inventory["kube_control_plane"]["hosts"] = {"cp0": down | {"kube_override_hostname": "node0"}, "cp": {}}
    inventory = {"kube_control_plane": inventory.pop("kube_control_plane"), **inventory}
    # The wrong datastore brings a warning, which must not be run on cp0 either.
    hosts = inventory["k8s_cluster"]["hosts"]
    hosts["cp0"] = hosts["cp"] | {"calico_datastore": "kdd"}

    run_playbook(THERE, inventory, extra_vars={"calico_migration_ignore_peers": ["node0"]}).ok(changed=True)

    assert stored_mesh(cluster.store) is False


def test_the_timeout_is_shared_by_all_batches_of_forks(cluster):
    inventory = cluster.boot("cp", "rr1", "w1", "w2", "gone").inventory(REFLECTOR, calico_migration_timeout=10)
    cluster.remove("gone")
    del inventory["k8s_cluster"]["hosts"]["gone"], inventory["kube_node"]["hosts"]["gone"]

    run = run_playbook(THERE, inventory, args=["--forks=1"])

    assert [task.result["error_kind"] for task in run.find(status="failed")] == ["timeout"] * 4
    waits = [look.result["elapsed"] for look in run.find("BIRD's sessions")]
    assert len(waits) == 4
    assert sum(waits) < 13, "only the first host waits, and the others get one look"


@pytest.mark.parametrize(
    ("group", "peering", "reminded"), [({"rr1": {}}, False, True), ({}, "yes", True), ({}, "no", False)]
)
def test_the_way_back_names_what_would_undo_it(etcd, tmp_path, group, peering, reminded):
    inventory = cluster_of("b", etcd, tmp_path)
    inventory["all"]["children"]["calico_rr"] = {"hosts": group}
    inventory["all"]["vars"].pop("peer_with_calico_rr", None)
    inventory["all"]["hosts"]["w1"]["peer_with_calico_rr"] = peering
    options = {"ansible_become": False, "calico_migration_ignore_peers": ["cp1", "rr1", "w1"]}

    run = run_playbook(BACK, inventory, extra_vars=options, args=["--check"]).ok()

    assert ("unset peer_with_calico_rr" in " ".join(run.output.split())) == reminded
