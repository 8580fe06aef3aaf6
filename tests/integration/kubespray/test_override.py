"""The override on the stand-in for Kubespray."""

import shutil

import pytest

from lab import closed_url, resource
from lab.inventories import cluster_of, read_inventory, stored_mesh
from lab.override import ANNOUNCEMENT, OVERRIDE, STANDIN, assert_ran_in_order, reached, run_kubespray
from lab.releases import NEWEST, OLDEST, ansible_program

CLUSTER = "playbooks/cluster.yml"
DEPENDENCIES = """
dependencies:
  - {role: network_plugin/calico, when: "kube_network_plugin == 'calico'", tags: calico}
  - {role: network_plugin/flannel, when: "kube_network_plugin == 'flannel'", tags: flannel}
"""


@pytest.fixture
def tree(tmp_path):
    """A copy, which includes the plugin's role as Kubespray does from v2.31."""
    return shutil.copytree(STANDIN, tmp_path / "kubespray")


@pytest.fixture
def older_tree(tree):
    """Up to v2.30, the plugins' roles are dependencies."""
    plugin = tree / "roles/network_plugin"
    shutil.rmtree(plugin / "tasks")
    (plugin / "meta").mkdir()
    (plugin / "meta/main.yml").write_text(DEPENDENCIES)
    return tree


@pytest.fixture(params=["tree", "older_tree"])
def either_tree(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cluster(tmp_path):
    def make(letter, store, mesh=None, calico_installed=True, **variables):
        inventory = cluster_of(letter, store, tmp_path, calico_installed=calico_installed)
        inventory["all"]["vars"] |= {"standin_connection": store.connection, **variables}
        if mesh is not None:
            store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh}))
        return inventory

    return make


def stock_mesh(run):
    return run.find("Stock BGP settings", host="cp1")[0].result["resources"][0]["spec"]["nodeToNodeMeshEnabled"]


def test_a_first_install_turns_the_mesh_off_last(store, cluster, tree):
    run = run_kubespray(tree, CLUSTER, cluster("c", store, calico_installed=False, standin_notify=True)).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    assert_ran_in_order(
        run,
        "calico_preflight : Check the inventory",
        *(["Wait for Calico's datastore", "Stock wait for etcd"] if store.type == "etcdv3" else []),
        "Stock CNI install",
        "calico_peering : Bring the BGP peerings",
        "Stock handler",
        "calico_route_reflector : Configure the Node",
    )
    assert bool(reached(run, "Wait for Calico's datastore")) == (store.type == "etcdv3")
    assert run.find("Stock manifest")[0].result["msg"] == "pool default-pool"
    assert reached(run, "Stock check") == reached(run, "Stock reflector") == []
    assert stock_mesh(run) is True
    last_write = run.find(status="changed")[-1].result["outcomes"]
    assert [(outcome["kind"], outcome["action"]) for outcome in last_write] == [("BGPConfiguration", "updated")]
    assert stored_mesh(store) is False
    assert sorted(store.names("BGPPeer")) == ["rr-a-to-node", "rr-b-to-node", "rr-mesh"]
    assert store.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_an_upgrade_in_batches_keeps_the_mesh_and_leaks_no_variable(etcd, cluster, older_tree, release):
    program = ansible_program(release)
    # With routers, stock sets a fact that turns the mesh off.
    inventory = cluster("b", etcd, mesh=True, peer_with_router=True, peers=[{"router_id": "192.0.2.1", "as": 65001}])

    run = run_kubespray(older_tree, "playbooks/upgrade_cluster.yml", inventory, program=program).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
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


def test_a_limit_to_one_group_s_reflector_keeps_the_cluster_connected(etcd, cluster, tree):
    inventory = cluster("c", etcd, mesh=True)
    for reflector, bridged in (("rr1", True), ("rr2", False)):
        run_kubespray(tree, CLUSTER, inventory, f"--limit={reflector}").ok(changed=True)

        findings = etcd.run("calico_topology_info").ok()["findings"]
        assert [finding for finding in findings if finding["severity"] == "error"] == []
        assert ("tortie-migration" in etcd.names("BGPPeer"), stored_mesh(etcd)) == (bridged, bridged)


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


def test_the_reflector_play_alone_labels_every_group(etcd, cluster, tree):
    run_kubespray(tree, CLUSTER, cluster("c", etcd, mesh=True), "--tags=calico_rr").ok()

    assert {finding["code"] for finding in etcd.run("calico_topology_info").ok()["findings"]} == {"single_reflector"}
    assert stored_mesh(etcd) is False


def test_scale_labels_a_new_worker_without_a_reflector_play(etcd, cluster, tree):
    run_kubespray(tree, "playbooks/scale.yml", cluster("c", etcd, mesh=False), "--limit=w1").ok()

    assert etcd.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"
    assert "calico-group-id" not in etcd.get("Node", "cp1")["metadata"]["labels"]
    assert stored_mesh(etcd) is False


def test_reset_reaches_our_checks_and_the_stock_reset(etcd, cluster, tree):
    run = run_kubespray(tree, "playbooks/reset.yml", cluster("b", etcd)).ok(changed=False)

    assert_ran_in_order(run, "calico_preflight : Check the inventory", "Stock reset")
    assert reached(run, "Stock reset") == ["cp1", "rr1", "w1"]
    assert run.output.count(ANNOUNCEMENT) == 1


def test_tags_select_what_they_do_in_stock(etcd, cluster, either_tree):
    inventory = cluster("b", etcd)

    unrelated = run_kubespray(either_tree, CLUSTER, inventory, "--tags=etcd").ok(changed=False)
    assert unrelated.output.count(ANNOUNCEMENT) == 1
    assert reached(unrelated, "Stock") == []

    calico = run_kubespray(either_tree, CLUSTER, inventory, "--tags=calico").ok()
    assert reached(calico, "Stock CNI install") == ["cp1"]
    assert (stored_mesh(etcd), sorted(etcd.names("BGPPeer"))) == (True, ["peer-to-rrs", "rr-mesh"])

    etcd.delete("BGPPeer", "rr-mesh")
    reflectors = run_kubespray(either_tree, CLUSTER, inventory, "--tags=calico_rr").ok()
    assert reached(reflectors, "Stock") == []
    assert_ran_in_order(
        reflectors, "calico_peering : Bring the BGP peerings", "calico_route_reflector : Configure the Node"
    )
    assert stored_mesh(etcd) is False


def test_another_plugin_is_left_alone(either_tree):
    inventory = read_inventory("a")
    inventory["all"]["vars"]["kube_network_plugin"] = "flannel"

    run = run_kubespray(either_tree, CLUSTER, inventory).ok(changed=False)

    assert reached(run, "Stock") == reached(run, "Stock flannel") == ["cp1", "w1"]
    assert [task.name for task in run.tasks if task.action.startswith("calico_") and task.status != "skipped"] == []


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


def test_overriding_the_reflector_role_alone_would_hide_the_cni(either_tree, tmp_path):
    """The trap that the forwarders avoid: the run succeeds, and has installed nothing."""
    naive = tmp_path / "naive/network_plugin/calico/rr/tasks"
    naive.mkdir(parents=True)
    (naive / "main.yml").write_text("[]")

    run = run_kubespray(either_tree, CLUSTER, read_inventory("b"), "--tags=network", first_on_path=[tmp_path / "naive"])

    assert run.returncode == 0
    assert reached(run, "Stock") == []


def test_every_folder_that_hides_a_stock_role_is_a_role():
    folders = [path for path in (OVERRIDE / "network_plugin").glob("**/") if path.name not in ("tasks", "meta")]
    assert len(folders) == 3
    assert [path for path in folders if not (path / "tasks/main.yml").is_file()] == []


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("calico/tasks/install.yml", None, "network_plugin/calico/tasks/install.yml is missing"),
        ("tasks/main.yml", None, "neither meta/main.yml nor tasks/main.yml"),
        ("calico/tasks/install.yml", "[]", "install.yml does not read peer_with_calico_rr"),
        ("calico/templates/new.j2", "{{ peer_with_calico_rr }}", "the template new.j2 reads peer_with_calico_rr"),
        ("calico/rr/tasks/new.yml", "[]", "tasks that Tortie does not replace, in new.yml"),
    ],
)
def test_an_unknown_layout_stops_the_run_before_its_first_task(tree, file, text, message):
    path = tree / "roles/network_plugin" / file
    if text is None:
        path.unlink()
    else:
        path.write_text(text)

    run = run_kubespray(tree, CLUSTER, read_inventory("b"))

    assert run.returncode != 0
    assert run.tasks == []
    assert f"Tortie's override does not know the layout of the Kubespray in {tree}/roles" in run.output
    assert message in run.output


def test_a_roles_path_without_kubespray_s_plugin_is_named(tree):
    shutil.rmtree(tree / "roles/network_plugin")

    run = run_kubespray(tree, CLUSTER, read_inventory("b"))

    assert run.returncode != 0
    assert "finds no Kubespray on the roles path" in run.output
