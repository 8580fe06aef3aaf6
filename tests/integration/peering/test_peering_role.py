"""calico_peering under --limit, serial and play variables, and its entry points."""

import pytest

from lab import resource, run_playbook
from lab.inventories import cluster_of, stored_mesh


def step(name="main"):
    return {"import_role": {"name": "calico_peering", "tasks_from": name}}


REFLECTORS = {"import_role": {"name": "calico_route_reflector"}, "when": "'calico_rr' in group_names"}


def run(inventory, *tasks, limit="all", **play):
    plays = [{"hosts": "k8s_cluster", "gather_facts": False, "tasks": list(tasks) or [step()], **play}]
    return run_playbook(plays, inventory, args=[f"--limit={limit}"])


def route_errors(store):
    return [found for found in store.run("calico_topology_info").ok()["findings"] if found["severity"] == "error"]


def test_under_limit_a_reflector_gets_its_clients_and_the_mesh_waits_for_the_other(store, tmp_path):
    inventory = cluster_of("c", store, tmp_path)
    tasks = (step("peerings"), REFLECTORS, step("mesh"))

    first = run(inventory, *tasks, limit="rr1").ok(changed=True)

    assert sorted(store.names("BGPPeer")) == ["rr-a-to-node", "rr-b-to-node", "rr-mesh", "tortie-migration"]
    assert route_errors(store) == []
    assert stored_mesh(store) is None
    mesh, bridge = first.find("Bring the BGP peerings")[-1].result["warnings"]
    assert "reflector rr2 is not configured" in mesh
    assert "BGPPeer tortie-migration peers every node with every reflector for now" in bridge

    last = run(inventory, *tasks, limit="rr2").ok(changed=True)
    assert stored_mesh(store) is False
    assert "tortie-migration" not in store.names("BGPPeer")
    assert route_errors(store) == []
    assert not any(task.result.get("warnings") for task in last.find("Bring the BGP peerings"))


def test_with_serial_the_groups_stay_connected_and_check_mode_says_so(etcd, tmp_path):
    inventory = cluster_of("c", etcd, tmp_path)
    look = {"calico_topology_info": etcd.connection, "register": "seen"}
    look["failed_when"] = "not ansible_check_mode and 'error' in seen.findings | map(attribute='severity')"
    parts = [("all", [step("peerings")], 0), ("calico_rr", [REFLECTORS, look], 1), ("all", [step()], 0)]
    plays = [{"hosts": hosts, "gather_facts": False, "tasks": tasks, "serial": n} for hosts, tasks, n in parts]

    for args in (["--check"], []):
        done = run_playbook(plays, inventory, args=args, extra_vars={"calico_on_harm": "fail"}).ok(changed=True)
        outcomes = [outcome for task in done.tasks for outcome in task.result.get("outcomes", [])]
        assert [o["action"] for o in outcomes if o["name"] == "tortie-migration"] == ["created", "deleted"], args
    assert (sorted(etcd.names("BGPPeer")), stored_mesh(etcd)) == (["rr-a-to-node", "rr-b-to-node", "rr-mesh"], False)


def test_a_misspelt_peers_prunes_no_last_peer(etcd, tmp_path):
    inventory = cluster_of("e", etcd, tmp_path)
    run(inventory).ok(changed=True)
    inventory["all"]["hosts"]["w1"]["peer"] = inventory["all"]["hosts"]["w1"].pop("peers")

    kept = run(inventory, vars={"calico_peering_prune": True}).ok(changed=False)

    typo, reason = kept.find("Bring the BGP peerings")[0].result["warnings"]
    assert "Did you mean 'peers'?" in typo
    assert "BGPPeer w1-tor is not pruned, since w1 would lose routes" in reason


def test_under_limit_global_peers_are_the_first_control_plane_host_s(etcd, tmp_path):
    inventory = cluster_of("d", etcd, tmp_path)
    inventory["all"]["hosts"]["cp1"]["peers"] = inventory["all"]["vars"].pop("peers")

    run(inventory, limit="w1").ok(changed=True)

    assert sorted(etcd.names("BGPPeer")) == ["global-192.0.2.1", "global-2001-db8--1", "global-tor"]
    assert stored_mesh(etcd) is False


def test_pruning_goes_by_the_whole_inventory_and_spares_other_peers(store, tmp_path):
    inventory = cluster_of("e", store, tmp_path)
    store.put(resource("BGPPeer", "by-hand", {"peerIP": "192.0.2.9", "asNumber": 65009}))
    run(inventory).ok(changed=True)
    inventory["all"]["hosts"]["w1"]["peers"] = []

    run(inventory, limit="w1").ok(changed=False)
    run(inventory, limit="w1", vars={"calico_peering_prune": True, "calico_on_harm": "warn"}).ok(changed=True)

    assert sorted(store.names("BGPPeer")) == ["by-hand", "cp1-192.0.2.1"]


def test_peers_from_play_variables_are_never_pruned_for_hosts_outside_the_batch(etcd, tmp_path):
    inventory = cluster_of("a", etcd, tmp_path)
    variables = {
        "peer_with_router": True,
        "calico_peering_prune": True,
        "routers": {"cp1": [], "w1": [{"router_id": "192.0.2.1", "as": 65001}]},
        "peers": "{{ routers[inventory_hostname] }}",
    }
    run(inventory, vars=variables, serial=1).ok(changed=True)
    assert (etcd.names("BGPPeer"), stored_mesh(etcd)) == (["w1-192.0.2.1"], False)
    versions = etcd.versions()

    run(inventory, vars=variables, serial=1).ok(changed=False)
    run(inventory, vars=variables, limit="cp1").ok(changed=False)

    assert etcd.versions() == versions


def test_the_plan_writes_nothing_and_can_cover_other_hosts(etcd, tmp_path):
    inventory = cluster_of("c", etcd, tmp_path)
    before = etcd.versions()
    show = {"name": "Show", "debug": {"var": "calico_peering_plan"}}

    result = run(inventory, step("plan"), show, limit="cp1", vars={"calico_peering_hosts": ["cp1", "w1"]})

    plan = result.ok(changed=False).find("Show")[0].result["calico_peering_plan"]
    names = [definition["metadata"]["name"] for definition in plan["definitions"]]
    assert names == ["cp1", "w1", "rr-a-to-node", "rr-b-to-node", "rr-mesh"]
    assert [node["spec"]["bgp"]["routeReflectorClusterID"] for node in plan["reflectors"]] == ["1.0.0.1", "1.0.0.2"]
    assert plan["mesh"] == {"stored": True, "wanted": False}
    assert etcd.versions() == before


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"calico_group_id": "b' || all() || x == 'b"}, "calico_group_id"),
        ({"kube_override_hostname": "rr2.example"}, "Node 'rr2.example' of host 'rr2' does not exist"),
        ({"peer_with_router": True, "peers": [{"router_id": "banana", "as": 65001}]}, "banana"),
    ],
)
def test_one_host_s_bad_value_stops_every_write(etcd, tmp_path, variables, words):
    inventory = cluster_of("c", etcd, tmp_path)
    inventory["all"]["hosts"]["rr2"] |= variables
    before = etcd.versions()

    result = run(inventory)

    assert words in result.find(status="failed")[0].result["msg"]
    assert etcd.versions() == before
