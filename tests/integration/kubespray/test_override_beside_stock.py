"""The override on a stand-in whose install.yml it doesn't know, and so runs whole."""

import shutil

import pytest

from lab import closed_url, resource
from lab.inventories import stored_mesh
from lab.override import ANNOUNCEMENT, assert_ran_in_order, reached, run_kubespray
from lab.releases import NEWEST, OLDEST, ansible_program

CLUSTER = "playbooks/cluster.yml"


@pytest.fixture
def tree(tree):
    tasks = tree / "roles/network_plugin/calico/tasks"
    (tasks / "unknown_install.yml").replace(tasks / "install.yml")
    return tree


def stock_mesh(run):
    return run.find("Stock BGP settings", host="cp1")[0].result["resources"][0]["spec"]["nodeToNodeMeshEnabled"]


def test_a_first_install_turns_the_mesh_off_last(etcd, cluster, tree):
    run = run_kubespray(tree, CLUSTER, cluster("c", etcd, calico_installed=False, standin_notify=True)).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    assert_ran_in_order(
        run,
        "Check the inventory and the cluster",
        "Wait for Calico's datastore",
        "Stock wait for etcd",
        "Stock CNI install",
        "calico_peering : Bring the BGP peerings",
        "Stock handler",
        "calico_route_reflector : Configure the Node",
    )
    assert run.find("Stock manifest")[0].result["msg"] == "pool default-pool"
    assert reached(run, "Stock check") == reached(run, "Stock reflector") == []
    assert stock_mesh(run) is True
    last_write = run.find(status="changed")[-1].result["outcomes"]
    assert [(outcome["kind"], outcome["action"]) for outcome in last_write] == [("BGPConfiguration", "updated")]
    assert stored_mesh(etcd) is False
    assert sorted(etcd.names("BGPPeer")) == ["rr-a-to-node", "rr-b-to-node", "rr-mesh"]
    assert etcd.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_an_upgrade_in_batches_keeps_the_mesh_and_leaks_no_variable(etcd, cluster, older_tree, release):
    program = ansible_program(release)
    # With routers, stock sets a fact that turns the mesh off.
    inventory = cluster("b", etcd, mesh=True, peer_with_router=True, peers=[{"router_id": "192.0.2.1", "as": 65001}])

    run = run_kubespray(older_tree, "playbooks/upgrade_cluster.yml", inventory, program=program).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    assert " ".join(run.output.split()).count("no call of calicoctl writes FelixConfiguration") == 1
    assert stock_mesh(run) is True
    assert stored_mesh(etcd) is False
    assert reached(run, "Stock router peerings") == ["cp1", "rr1", "w1"]
    assert sorted(etcd.names("BGPPeer")) == ["peer-to-rrs", "rr-mesh"], "the routers' are left to stock"
    seen = [task.result["msg"] for task in run.find("Stock role after the plugin")]
    assert seen == [{"peer_with_calico_rr": True, "pool": "default-pool"}] * 3


def test_a_mesh_that_is_off_stays_off_when_limit_hides_the_old_group(etcd, cluster, tree):
    inventory = cluster("b", etcd, mesh=False)
    groups = inventory["all"]["children"]
    groups["calico-rr"] = groups.pop("calico_rr")
    version = etcd.version("BGPConfiguration", "default")

    run = run_kubespray(tree, CLUSTER, inventory, "--limit=cp1").ok()

    assert stock_mesh(run) is False
    assert etcd.version("BGPConfiguration", "default") == version


def test_an_unreadable_mesh_stops_the_run_before_the_stock_role(kube, cluster, tree, tmp_path):
    inventory = cluster("b", kube, mesh=False)
    shutil.copy(kube.kubeconfigs["worker"], tmp_path / "cp1/kubernetes/admin.conf")

    run = run_kubespray(tree, CLUSTER, inventory, "--tags=network")

    assert [task.result["error_kind"] for task in run.find(status="failed")] == ["forbidden"]
    assert reached(run, "Stock") == []


def test_a_dead_etcd_is_explained_before_the_stock_wait(etcd, cluster, tree):
    dead = {"etcd_access_addresses": closed_url(), "calico_datastore_wait_timeout": 1}

    run = run_kubespray(tree, CLUSTER, cluster("a", etcd), "--tags=network", extra_vars=dead)

    assert run.returncode != 0
    assert dead["etcd_access_addresses"] in run.find(status="failed")[0].result["msg"]
    assert reached(run, "Stock") == []


@pytest.mark.parametrize(
    ("letter", "variables", "mesh"), [("a", {}, True), ("a", {"nodeToNodeMeshEnabled": False}, False), ("d", {}, False)]
)
def test_without_reflectors_the_mesh_is_stock_s_choice(etcd, cluster, tree, letter, variables, mesh):
    inventory = cluster(letter, etcd, mesh=not mesh, **variables)

    run = run_kubespray(tree, CLUSTER, inventory, "--tags=network").ok()

    assert stored_mesh(etcd) is mesh
    assert [task.name.split(" : ")[-1] for task in run.find(status="changed")] == ["Stock BGP settings"]


@pytest.mark.parametrize(("mesh", "wanted"), [(True, True), (False, True), (True, "false")])
def test_an_empty_reflector_group_keeps_the_stored_mesh(etcd, cluster, tree, mesh, wanted):
    """Kubespray takes any text for true."""
    inventory = cluster("a", etcd, mesh=mesh, peer_with_calico_rr=wanted)
    versions = etcd.versions()

    run = run_kubespray(tree, CLUSTER, inventory, "--tags=network").ok()

    assert etcd.versions() == versions
    (warning,) = run.find("Warn that no reflector")[0].result["warnings"]
    assert f"mesh stays {'on' if mesh else 'off'}" in warning


def test_extra_variables_cannot_turn_the_mesh_off_early(etcd, cluster, tree):
    inventory = cluster("b", etcd, mesh=True)

    def run_with(**extra_vars):
        return run_kubespray(tree, CLUSTER, inventory, "--tags=network", extra_vars=extra_vars)

    refused = run_with(nodeToNodeMeshEnabled=False)
    assert "The extra variable nodeToNodeMeshEnabled" in refused.find(status="failed")[0].result["msg"]
    assert reached(refused, "Stock") == []

    run_with(nodeToNodeMeshEnabled=True).ok()
    assert stored_mesh(etcd) is True

    warned = run_with(peer_with_calico_rr=True).ok()
    assert "The extra variable peer_with_calico_rr" in warned.output
    assert (stock_mesh(warned), stored_mesh(etcd)) == (True, False)


def test_pruning_adopts_stock_s_router_peers_and_removes_dropped_ones(etcd, cluster, tree):
    ours = {"tortie.calico/managed-by": "calico_peering"}
    router = {"peerIP": "192.0.2.2", "asNumber": 65002}
    etcd.put(resource("BGPPeer", "global-tor", router))
    etcd.put(resource("BGPPeer", "global-old", router, annotations=ours))

    run_kubespray(tree, CLUSTER, cluster("d", etcd, calico_peering_prune=True), "--tags=network").ok()

    assert etcd.names("BGPPeer") == ["global-tor"]
    assert etcd.get("BGPPeer", "global-tor")["metadata"]["annotations"] == ours
