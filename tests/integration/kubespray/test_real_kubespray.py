"""The override on each real tree in KUBESPRAY_DIR."""

import re
import shutil

import pytest

from lab import run_playbook
from lab.harmless_kubespray import harmless_copy, listable_copy
from lab.inventories import read_inventory, stored_mesh
from lab.override import ANNOUNCEMENT, assert_ran_in_order, reached, run_kubespray
from lab.real_kubespray import real_calicoctl, real_cluster, with_workers
from lab.releases import Collection


@pytest.fixture(scope="module")
def harmless(kubespray_dir, tmp_path_factory):
    return harmless_copy(kubespray_dir, tmp_path_factory.mktemp("harmless"))


def changes(run):
    """Kubespray's group_by reports a change, but makes one only in memory."""
    return [task.name for task in run.find(status="changed") if not task.action.endswith("group_by")]


def listed(tree, playbook, program, **how):
    run = run_kubespray(tree, playbook, with_workers(read_inventory("b")), "--list-tasks", program=program, **how).ok()
    # An import by path shows the path in the role's name.
    return re.findall(r"^ {6}(?:/\S*/roles/)?(.*?)\tTAGS: (.*)", run.output, re.MULTILINE)


@pytest.mark.parametrize("playbook", ["cluster.yml", "upgrade-cluster.yml", "scale.yml", "reset.yml"])
def test_only_the_reflector_role_leaves_the_task_list(kubespray_dir, playbook, program, tmp_path):
    tree = listable_copy(kubespray_dir, tmp_path)
    stock = listed(tree, playbook, program, first_on_path=())
    ours = listed(tree, playbook, program)

    remaining = iter(ours)
    kept = [task for task in stock if not task[0].startswith("network_plugin/calico/rr :")]
    assert len(kept) > 100
    assert [task for task in kept if task not in remaining] == [], "every other task, in order and with its tags"
    names = "\n".join(name for name, _ in ours)
    assert "Calico-rr" not in names
    assert ("calico_route_reflector : " in names) == (playbook in ("cluster.yml", "upgrade-cluster.yml"))
    if playbook != "reset.yml":
        assert re.search("(Calico install|Network plugin)$", names, re.MULTILINE)


def test_overriding_the_reflector_role_alone_would_hide_the_cni(kubespray_dir, program, tmp_path):
    naive = tmp_path / "naive/network_plugin/calico/rr/tasks"
    naive.mkdir(parents=True)
    (naive / "main.yml").write_text("[]")

    tasks = listed(listable_copy(kubespray_dir, tmp_path), "cluster.yml", program, first_on_path=[tmp_path / "naive"])

    assert len(tasks) > 100
    assert [name for name, _ in tasks if name.startswith("network_plugin")] == []


def test_a_new_cluster_is_installed_without_calicoctl(harmless, program, store, tmp_path):
    inventory = real_cluster("c", store, tmp_path)

    run = run_kubespray(harmless, "cluster.yml", inventory, program=program).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    prelude = "Wait for Calico's datastore" if store.type == "etcdv3" else "Create Calico Kubernetes datastore"
    assert_ran_in_order(
        run,
        "Check the inventory and the cluster",
        "Install calicoctl wrapper script",
        prelude,
        "calico_config : Write the Felix settings",
        "Start Calico resources",
        "calico_peering : Bring the BGP peerings",
        "calico_route_reflector : Configure the Node",
    )
    assert reached(run, "Copy calicoctl binary") == ["cp1", "rr1", "rr2", "w1"]
    for replaced in ("Stop if legacy", "Calico-rr", "Configure peering with", "Calico | wait for etcd"):
        assert reached(run, replaced) == []
    last_write = run.find("Bring the BGP peerings", status="changed")[-1].result
    assert last_write["summary"] == "Updated BGPConfiguration default."
    assert stored_mesh(store) is False
    assert sorted(store.names("BGPPeer")) == ["rr-a-to-node", "rr-b-to-node", "rr-mesh"]


@pytest.mark.parametrize("playbook", ["cluster.yml", "upgrade-cluster.yml"])
def test_the_first_run_on_a_stock_cluster_changes_nothing(harmless, program, etcd, tmp_path, playbook):
    inventory = real_cluster("c", etcd, tmp_path)
    if playbook != "cluster.yml":
        inventory["all"]["vars"] |= {"peer_with_router": True, "peers": []}
    stock_options = {"first_on_path": (), "extra_vars": real_calicoctl(etcd, tmp_path) | {"ignore_assert_errors": True}}
    stock = run_kubespray(harmless, "cluster.yml", inventory, program=program, **stock_options).ok()
    assert reached(stock, "Calico-rr | Set label") == ["rr1", "rr2"]
    versions = etcd.versions()

    run = run_kubespray(harmless, playbook, inventory, program=program).ok()

    assert changes(run) == []
    assert run.output.count(ANNOUNCEMENT) == 1
    assert reached(run, "Write the Felix settings") == ["cp1"]
    assert etcd.versions() == versions


def test_the_installed_collection_runs_with_the_override(harmless, program, etcd, tmp_path):
    collection = Collection.lay_out(tmp_path)
    shutil.copytree(harmless, collection.collections_path / "ansible_collections/kubernetes_sigs/kubespray")
    inventory = real_cluster("c", etcd, tmp_path)

    run = run_playbook("tortie.calico.kubespray_cluster", inventory, env=collection.env, program=program).ok()

    assert_ran_in_order(run, "Write the Felix settings", "Start Calico resources", "Configure the Node")
    assert stored_mesh(etcd) is False


def test_removing_a_node_takes_it_out_of_calico(harmless, program, etcd, tmp_path):
    variables = {"node": "w1", "skip_confirmation": True, "reset_nodes": False, "nodes": {"stdout_lines": ["w1"]}}
    inventory = real_cluster("c", etcd, tmp_path)
    assert "w1" in etcd.names("Node")

    run = run_kubespray(harmless, "remove-node.yml", inventory, extra_vars=variables, program=program).ok()

    assert_ran_in_order(run, "Delete node", "Take the node out of Calico")
    assert "w1" not in etcd.names("Node")


def test_scale_labels_the_new_worker_and_reset_is_stock(harmless, program, etcd, tmp_path):
    inventory = real_cluster("c", etcd, tmp_path)

    scale = run_kubespray(harmless, "scale.yml", inventory, "--limit=w1", program=program).ok()
    reset = run_kubespray(harmless, "reset.yml", inventory, program=program).ok()

    assert changes(reset) == []
    assert reached(scale, "Copy calicoctl binary") == ["w1"]
    assert etcd.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"
    assert reached(reset, "remaining routes set by bird") == ["cp1", "rr1", "rr2", "w1"]
    assert reached(reset, "Check the inventory and the cluster")
    assert reset.output.count(ANNOUNCEMENT) == 1
