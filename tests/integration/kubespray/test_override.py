"""The override on the stand-in for Kubespray, whose calicoctl.sh only fails."""

import re
import shutil

import pytest
import yaml

from lab import ROOT, closed_url, faults, resource
from lab.inventories import read_inventory, stored_mesh
from lab.override import ANNOUNCEMENT, OVERRIDE, assert_ran_in_order, reached, run_kubespray
from lab.releases import NEWEST, OLDEST, Collection, ansible_program

CLUSTER = "playbooks/cluster.yml"
ROUTERS = {"peer_with_router": True, "peers": [{"router_id": "192.0.2.1", "as": 65001}]}


def outcomes(run):
    changes = [task.result["outcomes"] for task in run.find(status="changed") if "outcomes" in task.result]
    return [
        (one["action"], one["kind"], one["name"]) for each in changes for one in each if one["action"] != "unchanged"
    ]


def diffs(run):
    return [task.result["diff"] for task in run.find(status="changed")]


def test_a_first_install_goes_in_stock_s_order_and_a_second_changes_nothing(store, cluster, tree):
    inventory = cluster("c", store, calico_installed=False)
    (tree / "roles/network_plugin/calico_defaults/defaults/main.yml").write_text("calico_pool_name: theirs")
    files = {path: path.read_bytes() for path in tree.rglob("*") if path.is_file()}

    run = run_kubespray(tree, CLUSTER, inventory, extra_vars={"standin_notify": True}).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    assert_ran_in_order(
        run,
        "Check the inventory and the cluster",
        "Stock certificates",
        *(["Wait for Calico's datastore"] if store.type == "etcdv3" else []),
        "Stock CRDs",
        "calico_config : Write the Felix settings",
        "Stock CNI install",
        "calico_peering : Bring the BGP peerings",
        "Stock handler",
        "calico_route_reflector : Configure the Node",
    )
    assert run.find("Stock manifest")[0].result["msg"] == "pool theirs, port 179"
    assert len(reached(run, "Bring the BGP peerings")) == 2, "once for the peerings, and once for the mesh"
    assert outcomes(run)[-1] == ("updated", "BGPConfiguration", "default")
    assert stored_mesh(store) is False
    assert store.names("IPPool") == ["theirs"]
    assert sorted(store.names("BGPPeer")) == ["rr-a-to-node", "rr-b-to-node", "rr-mesh"]
    assert store.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"
    assert {path: path.read_bytes() for path in tree.rglob("*") if path.is_file()} == files

    versions = store.versions()
    run_kubespray(tree, CLUSTER, inventory).ok(changed=False)
    assert store.versions() == versions


def test_check_mode_shows_what_the_run_then_does(etcd, cluster, tree):
    inventory = cluster("e", etcd, mesh=True)
    versions = etcd.versions()

    checked = run_kubespray(tree, CLUSTER, inventory, "--check", "--diff").ok(changed=True)
    assert etcd.versions() == versions
    run = run_kubespray(tree, CLUSTER, inventory, "--diff").ok()

    assert outcomes(checked) == outcomes(run)
    assert {kind for _, kind, _ in outcomes(run)} >= {"FelixConfiguration", "IPPool", "Node", "BGPPeer"}
    assert diffs(checked)[0] == diffs(run)[0]
    assert stored_mesh(etcd) is False


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_an_upgrade_in_batches_writes_every_router_before_the_mesh_goes(etcd, cluster, older_tree, release):
    inventory = cluster("b", etcd, mesh=True, **ROUTERS)

    run = run_kubespray(older_tree, "playbooks/upgrade_cluster.yml", inventory, program=ansible_program(release)).ok()

    assert run.output.count(ANNOUNCEMENT) == 1
    assert len(reached(run, "Write the Felix settings")) == 1
    assert outcomes(run)[-1] == ("updated", "BGPConfiguration", "default")
    assert stored_mesh(etcd) is False
    routers = [f"{host}-192.0.2.1" for host in ("cp1", "rr1", "w1")]
    assert set(etcd.names("BGPPeer")) == {"peer-to-rrs", "rr-mesh", *routers}
    seen = [task.result["msg"] for task in run.find("Stock role after the plugin")]
    assert seen == [{"peer_with_calico_rr": True, "pool": "default-pool"}] * 3


def test_what_stock_leaves_or_passes_over_stays(etcd, cluster, tree):
    by_hand = {"asNumber": 64999, "serviceLoadBalancerIPs": [{"cidr": "198.51.100.0/24"}]}
    etcd.put(resource("BGPConfiguration", "default", by_hand))
    peers = [
        {"router_id": "192.0.2.9", "scope": "rack"},
        {"name": "all", "router_id": "192.0.2.3", "as": 65001, "scope": "global", "filters": ["missing"]},
        {"name": "tor", "router_id": "192.0.2.1", "as": 65001},
        {"name": "tor", "router_id": "192.0.2.2", "as": 65001},
    ]
    inventory = cluster("a", etcd, calico_no_global_as_num=True, peer_with_router=True, peers=peers)
    etcd.delete("Node", "w1")

    run = run_kubespray(tree, CLUSTER, inventory, "--tags=network").ok()

    assert etcd.get("BGPConfiguration", "default")["spec"].items() >= by_hand.items()
    assert {name: etcd.get("BGPPeer", name)["spec"]["peerIP"] for name in etcd.names("BGPPeer")} == {
        "cp1-tor": "192.0.2.2",
        "w1-tor": "192.0.2.2",
        "global-all": "192.0.2.3",
    }
    warnings = " ".join(run.find("Bring the BGP peerings")[0].result["warnings"])
    assert all(words in warnings for words in ("scope is 'rack'", "BGPPeer 'cp1-tor'", "missing"))


@pytest.mark.parametrize(
    ("letter", "variables", "extra", "mesh"),
    [
        ("a", {}, {}, True),
        ("a", {"nodeToNodeMeshEnabled": False}, {}, False),
        ("a", ROUTERS | {"nodeToNodeMeshEnabled": True}, {}, False),
        ("a", ROUTERS, {"nodeToNodeMeshEnabled": True}, True),
    ],
)
def test_without_reflectors_the_mesh_ends_as_in_stock(etcd, cluster, tree, letter, variables, extra, mesh):
    inventory = cluster(letter, etcd, mesh=not mesh, **variables)

    run_kubespray(tree, CLUSTER, inventory, "--tags=network", extra_vars=extra).ok()

    assert stored_mesh(etcd) is mesh


def test_a_limit_to_one_group_s_reflector_keeps_the_cluster_connected(etcd, cluster, tree):
    inventory = cluster("c", etcd, mesh=True)
    for reflector, bridged in (("rr1", True), ("rr2", False)):
        run_kubespray(tree, CLUSTER, inventory, f"--limit={reflector}").ok(changed=True)

        findings = etcd.run("calico_topology_info").ok()["findings"]
        assert [finding for finding in findings if finding["severity"] == "error"] == []
        assert ("tortie-migration" in etcd.names("BGPPeer"), stored_mesh(etcd)) == (bridged, bridged)


def test_a_dead_etcd_is_explained_where_stock_waits(etcd, cluster, tree):
    dead = {"etcd_access_addresses": closed_url(), "calico_datastore_wait_timeout": 1}

    run = run_kubespray(tree, CLUSTER, cluster("a", etcd), "--tags=network", extra_vars=dead)

    assert dead["etcd_access_addresses"] in run.find(status="failed")[0].result["msg"]
    assert {task.name.split(" : ")[-1] for task in run.find("Stock")} == {"Stock certificates"}


def test_the_settings_wait_for_crds_that_are_not_served_yet(kube, front_for, cluster, tree):
    front = front_for(kube)
    unserved = faults.reply(404, b"404 page not found\n", "text/plain")
    front.inject(unserved, lambda request: "/ippools" in request.path and request.method == "POST", times=3)

    run_kubespray(tree, CLUSTER, cluster("a", kube, calico_connection=front.connection), "--tags=network").ok()

    assert kube.names("IPPool") == ["default-pool"]


def test_an_extra_variable_brings_back_the_stock_install(kube, cluster, tree):
    run = run_kubespray(tree, CLUSTER, cluster("a", kube), "--tags=network", extra_vars={"tortie_stock_install": True})

    assert run.find(status="failed")[0].result["stderr"] == "calicoctl was called"


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_kubespray_as_a_collection_takes_one_changed_line(etcd, cluster, tree, tmp_path, release):
    collection = Collection.lay_out(tmp_path)
    installed = collection.collections_path / "ansible_collections/kubernetes_sigs/kubespray"
    plays = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/kubespray.md").read_text(), re.DOTALL)[0])
    inventory = cluster("b", etcd)
    if release == NEWEST:
        assert "kubernetes_sigs.kubespray is not installed" in collection.play(plays, inventory, release=release).output
    shutil.copytree(tree, installed)
    shutil.copytree(tree / "library", installed / "plugins/modules")

    run = collection.play(plays, inventory, release=release).ok()

    assert f"{ANNOUNCEMENT} for the Kubespray in {installed}/roles" in run.output
    assert_ran_in_order(run, "Check the inventory", "Write the Felix", "Stock CNI install", "Configure the Node")
    assert stored_mesh(etcd) is False


def test_the_reflector_play_alone_labels_every_group(etcd, cluster, tree):
    run_kubespray(tree, CLUSTER, cluster("c", etcd, mesh=True), "--tags=calico_rr").ok()

    assert {finding["code"] for finding in etcd.run("calico_topology_info").ok()["findings"]} == {"single_reflector"}
    assert stored_mesh(etcd) is False


def test_scale_labels_a_new_worker_without_a_reflector_play(etcd, cluster, tree):
    run_kubespray(tree, "playbooks/scale.yml", cluster("c", etcd, mesh=False), "--limit=w1").ok()

    assert etcd.get("Node", "w1")["metadata"]["labels"]["calico-group-id"] == "b"
    assert "calico-group-id" not in etcd.get("Node", "cp1")["metadata"]["labels"]
    assert etcd.names("IPPool") == [], "the settings are the first control plane host's"
    assert stored_mesh(etcd) is False


def test_reset_reaches_our_checks_and_the_stock_reset(etcd, cluster, tree):
    run = run_kubespray(tree, "playbooks/reset.yml", cluster("b", etcd)).ok(changed=False)

    assert_ran_in_order(run, "Check the inventory and the cluster", "Stock reset")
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


def test_a_run_can_start_at_the_install(etcd, cluster, older_tree):
    run = run_kubespray(older_tree, CLUSTER, cluster("b", etcd), "--start-at-task=Reach the stock install").ok()

    assert reached(run, "Check the inventory") == []
    assert (etcd.names("IPPool"), stored_mesh(etcd)) == (["default-pool"], False)


def test_another_plugin_is_left_alone(either_tree):
    inventory = read_inventory("a")
    inventory["all"]["vars"]["kube_network_plugin"] = "flannel"

    run = run_kubespray(either_tree, CLUSTER, inventory).ok(changed=False)

    assert reached(run, "Stock") == reached(run, "Stock flannel") == ["cp1", "w1"]
    assert [task.name for task in run.tasks if task.action.startswith("calico_") and task.status != "skipped"] == []


def test_overriding_the_reflector_role_alone_would_hide_the_cni(either_tree, tmp_path):
    """The trap that the forwarders avoid: the run succeeds, and has installed nothing."""
    naive = tmp_path / "naive/network_plugin/calico/rr/tasks"
    naive.mkdir(parents=True)
    (naive / "main.yml").write_text("[]")

    run = run_kubespray(either_tree, CLUSTER, read_inventory("b"), "--tags=network", first_on_path=[tmp_path / "naive"])

    assert run.returncode == 0
    assert reached(run, "Stock") == []


def test_every_folder_that_hides_a_stock_role_is_a_role():
    parts = ("tasks", "meta", "defaults", "vars")
    folders = [path for path in (OVERRIDE / "network_plugin").glob("**/") if path.name not in parts]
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
