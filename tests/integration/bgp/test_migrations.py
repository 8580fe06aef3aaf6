"""The migration playbooks when something is in the way. molecule/migration has the whole journey."""

import re

import pytest

from lab import ROOT, resource, run_playbook, unreachable_host
from lab.inventories import cluster_of, stored_mesh

THERE = ROOT / "playbooks/migrate_to_route_reflectors.yml"
REFLECTORS = {"rr1": {"cluster_id": "1.0.0.1"}, "rr2": {"cluster_id": "1.0.0.2"}}


def failure_of(run):
    assert run.returncode != 0
    return " ".join(task.result["msg"] for task in run.find(status="failed"))


def steps_of(run):
    return [task.name.partition("Step: ")[2] for task in run.find("Step: ", status="changed")]


def reflectors_in(store):
    return [name for name in store.names("Node") if "routeReflectorClusterID" in store.get("Node", name)["spec"]["bgp"]]


@pytest.mark.parametrize(
    ("variables", "args", "words"),
    [
        ({"calico_peering_catch_all": False}, [], "isolated_node"),
        ({}, ["--limit=cp1,rr1"], "leaves out w1"),
        ({"calico_migration_ignore_peers": ["rr1"], "calico_network_backend": "vxlan"}, [], "2 problems"),
    ],
)
def test_a_refusal_comes_before_any_write(etcd, tmp_path, variables, args, words):
    inventory, before = cluster_of("b", etcd, tmp_path), etcd.versions()
    run = run_playbook(THERE, inventory, extra_vars={"ansible_become": False, **variables}, args=args)
    assert words in failure_of(run)
    assert etcd.versions() == before


def put_pod(store, node):
    owner = {"secondary": {"node": node, "namespace": "shop", "pod": "cart"}}
    block = {"cidr": "198.18.2.0/32", "allocations": [0], "unallocated": [], "attributes": [owner]}
    store.put(resource("IPAMBlock", "198-18-2-0-32", block | {"strictAffinity": False}))


def test_it_shows_its_plan_stops_at_a_failure_and_resumes(cluster_on, kube, tmp_path):
    cluster = cluster_on(kube).boot("cp", "rr1", "rr2")
    put_pod(kube, "rr1")
    inventory, before = cluster.inventory(REFLECTORS, calico_migration_pause=0), kube.versions()

    file = tmp_path / "preview.txt"
    run = run_playbook(THERE, inventory, extra_vars={"calico_migration_preview": file}, args=["--check"])
    plan = run.ok(changed=True).find("Show the plan")[0].result["msg"]
    preview = run.find("Show the preview")[0].result["msg"]
    assert file.read_text().splitlines() == preview
    assert {'    + spec.bgp.routeReflectorClusterID: "1.0.0.2"', "    shop/cart"} < set(preview)
    assert "would not stop the run" in preview[-1]
    assert "cuts 1 pod off from the other nodes for 2 s or more: shop/cart" in " ".join(run.output.split())
    assert plan[1:] == ["Make rr1 a route reflector", "Make rr2 a route reflector", "Turn the mesh off"]
    assert kube.versions() == before

    cluster.machines["cp"].follows_datastore = False
    impatient = {"calico_migration_timeout": 2}
    run = run_playbook(THERE, inventory, extra_vars=impatient)
    assert "BGP was not ready on cp" in failure_of(run)
    assert steps_of(run) == plan[:2]
    assert (reflectors_in(kube), stored_mesh(kube)) == (["rr1"], None)

    stopped = kube.versions()
    assert "BGP was not ready on cp" in failure_of(run_playbook(THERE, inventory, extra_vars=impatient))
    preview = run_playbook(THERE, inventory, args=["--check"]).ok().find("Show the preview")[0].result["msg"]
    assert "would stop the run before it writes anything" in " ".join(preview)
    assert any(line.startswith("  cp: BGP was not ready") for line in preview)
    assert kube.versions() == stopped
    assert kube.names("BGPPeer") == ["peer-to-rrs", "rr-mesh"]

    cluster.machines["cp"].follows_datastore = True
    cluster.render()
    assert steps_of(run_playbook(THERE, inventory).ok()) == plan[2:]
    assert (reflectors_in(kube), stored_mesh(kube)) == (["rr1", "rr2"], False)
    cluster.wait_for_routes()


def test_a_node_that_is_down_stops_it_unless_it_is_named(cluster):
    inventory = cluster.boot("cp", "rr1", "w1").inventory({"rr1": REFLECTORS["rr1"]}, calico_migration_pause=1)
    closed = unreachable_host()
    inventory["k8s_cluster"]["hosts"]["w1"] |= closed
    before = cluster.store.versions()

    run = run_playbook(THERE, inventory)
    assert [task.host for task in run.find(status="unreachable")] == ["w1"]
    assert cluster.store.versions() == before

    cluster.remove("w1")
    run = run_playbook(THERE, inventory, extra_vars={"calico_migration_ignore_peers": ["w1"]}).ok(changed=True)
    order = [task.action for task in run.tasks if task.host == "cp" and task.status != "skipped"]
    after_each_write = " ".join(order).split("calico_role_migration ")[2:]
    assert [re.findall("bgp_info|pause", part)[-2:] for part in after_each_write] == [["pause", "bgp_info"]] * 3
    assert "rr1 is the only route reflector" in " ".join(run.output.split())
    assert stored_mesh(cluster.store) is False
    cluster.wait_for_routes()
