"""A play on localhost, where no node can be logged in to."""

import pytest

from lab import run_playbook
from lab.inventories import cluster_of, stored_mesh


def unreachable_cluster(letter, store, folder):
    inventory = cluster_of(letter, store, folder)
    inventory["all"]["vars"].pop("ansible_connection", None)
    for variables in inventory["all"]["hosts"].values():
        variables["ansible_connection"] = "there-is-no-such-plugin"
    return inventory


@pytest.mark.parametrize("given_by", ["calico_connection", "module_defaults"])
def test_the_hosts_routers_are_written_and_the_gate_says_what_it_left_out(kube, tmp_path, given_by):
    inventory = unreachable_cluster("e", kube, tmp_path)
    roles = ["calico_preflight", "calico_datastore_wait", "calico_config", "calico_peering", "calico_bgp_check"]
    play = {"hosts": "localhost", "gather_facts": False, "roles": roles}
    if given_by == "calico_connection":
        play["vars"] = {"calico_connection": kube.connection}
    else:
        play["vars"] = {"calico_common_control_plane_host": "localhost"}
        modules = ("preflight", "wait", "config", "peering")
        play["module_defaults"] = {f"calico_role_{name}": kube.connection for name in modules}

    run = run_playbook([play], inventory).ok(changed=True)

    assert sorted(kube.names("BGPPeer")) == ["cp1-192.0.2.1", "w1-tor"]
    assert stored_mesh(kube) is False
    assert "Live BGP sessions are not checked" in " ".join(run.output.split())
    run_playbook([play], inventory, args=["--check"]).ok(changed=False)


def test_the_last_reflectors_are_not_removed_from_the_controller_either(etcd, tmp_path):
    inventory = unreachable_cluster("c", etcd, tmp_path)
    roles = ["calico_route_reflector", "calico_peering"]
    play = {"hosts": "localhost", "gather_facts": False, "roles": roles, "vars": {"calico_connection": etcd.connection}}
    run_playbook([play], inventory).ok(changed=True)
    assert etcd.get("Node", "rr2")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.2"
    before = etcd.versions()

    refused = run_playbook([play], inventory, extra_vars={"calico_route_reflector_state": "absent"})

    assert "Without rr1, rr2" in refused.find(status="failed")[0].result["msg"]
    assert etcd.versions() == before
