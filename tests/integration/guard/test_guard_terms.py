"""What on_harm does, what the guard says when it can't see, and the way back."""

import re

import pytest
import yaml
from guard_cluster import ROUTER, fill, password, told

from lab import ROOT, closed_url, faults, resource, run_module, run_playbook
from lab.inventories import LETTERS, cluster_of, stored_mesh
from lab.kubeconfig import kubeconfig, save

PAGE = (ROOT / "docs/guard.md").read_text()
MESH_OFF = resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False})
WITH_PASSWORD = resource("BGPPeer", "tor", {"password": password()})
ROLES = [
    play | {"tasks": play["tasks"][2:]} for play in yaml.safe_load((ROOT / "molecule/peering/converge.yml").read_text())
]


def specs(store):
    kinds = ("Node", "BGPPeer", "BGPFilter", "BGPConfiguration")
    found = [item for kind in kinds for item in store.run("calico_resource_info", kind=kind)["resources"]]
    return {(item["kind"], item["metadata"]["name"]): (item["metadata"].get("labels"), item["spec"]) for item in found}


def test_the_message_on_the_page_is_real(etcd):
    fill(etcd).delete("BGPPeer", "tor")
    result = etcd.run("calico_node", name="w1", route_reflector_cluster_id="1.0.0.1", on_harm="fail")
    assert result.failure("harmful")["msg"].split() == re.search(r"```text\n(.*?)```", PAGE, re.S)[1].split()
    assert " ".join(result["msg"].split()) in " ".join((ROOT / "README.md").read_text().split())
    assert result["previous"] == []


def test_ignore_does_not_look(etcd):
    fill(etcd).delete("BGPPeer", "tor")
    result = etcd.run("calico_resource", definition=MESH_OFF, on_harm="ignore").ok(changed=True)
    assert (result["findings"], result.warnings) == ([], "")


def test_a_worker_hears_once_what_was_not_checked(kube):
    worker = fill(kube).connection_as("worker")

    def label(name, **more):
        return run_module("calico_node", name=name, labels={"row": "1"}, **worker, **more)

    label("w1", on_harm="fail").failure("harmful", "Not checked", "BGP sessions", "403", "Nothing was written")
    first, second = label("w1").ok(changed=True), label("w2").ok(changed=True)

    assert "BGP sessions" in first["unchecked"]
    assert len(first["warnings"]) == 1
    assert first["warnings"] == second["warnings"], "Ansible shows equal warnings once"
    assert label("w1", on_harm="fail").ok(changed=False).warnings == ""


def test_on_etcd_alone_a_password_is_not_checked(etcd):
    fill(etcd)
    etcd.run("calico_resource", definition=WITH_PASSWORD, on_harm="fail").failure("harmful", "Secrets", "kubeconfig")
    for result in (etcd.run("calico_resource", definition=WITH_PASSWORD), etcd.run("calico_topology_info")):
        assert told(result.ok()) == []
        assert "Not checked for harm: the passwords' Secrets" in result.warnings


def test_an_api_server_that_is_down_does_not_stop_a_write_to_etcd(etcd, tmp_path):
    dead = save(tmp_path / "dead.conf", kubeconfig(closed_url(), etcd.pki.ca.cert, etcd.pki.admin))
    result = fill(etcd).run("calico_resource", definition=WITH_PASSWORD, kubeconfig=dead, timeout=4).ok(changed=True)
    assert len(result["unchecked"]) == 2
    assert result["connection"]["endpoint"] == etcd.url


@pytest.mark.parametrize("fault", [faults.stall, faults.status(429)], ids=["stall", "throttled"])
def test_a_list_that_only_the_guard_needs_does_not_stop_a_write(kube, front_for, fault):
    front = front_for(fill(kube))
    front.inject(fault, lambda request: request.path.startswith("/api/v1/nodes"), times=1000)

    result = run_module("calico_resource", definition=MESH_OFF, **front.connection, timeout=4).ok(changed=True)

    assert result["unchecked"] == ["BGP sessions"]
    assert stored_mesh(kube) is False


def test_the_rollback_on_the_page_restores_everything(store, tmp_path):
    fill(store)
    before = specs(store)
    (play,) = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1].replace("tortie.calico.", ""))
    changes = [
        resource("Node", "w1", {"bgp": {"asNumber": 65001}}, labels={"rack": "b", "row": "1"}),
        resource("BGPFilter", "more"),
        resource("BGPPeer", "tor", {"filters": ["more"], "nodeSelector": "has(rack)", "ttlSecurity": 1}),
        resource("BGPPeer", "second", {**ROUTER, "peerIP": "203.0.113.2"}),
        resource("IPPool", "spare", {"cidr": "10.77.0.0/16"}),
        MESH_OFF,
    ]
    defaults = dict.fromkeys(("calico_resource", "calico_topology_info"), store.connection)
    play |= {"hosts": "all", "become": False, "module_defaults": defaults}
    play["vars"] = {"changes": changes, "smoke_test": "false"}

    run = run_playbook([play])

    assert [task.status for task in run.tasks] == ["changed", "failed", "changed", "changed", "failed"], run.output
    assert specs(store) == before


def test_previous_restores_deleted_objects_and_a_node(store):
    fill(store)
    before = specs(store)
    gone = [resource("BGPFilter", "no-default"), resource("BGPPeer", "tor")]
    deletion = store.run("calico_resource", definition=gone, state="absent", on_harm="fail").ok(changed=True)
    edit = store.run("calico_node", name="w1", as_number=65001, labels={"rack": "b", "row": "1"}).ok(changed=True)

    store.run("calico_resource", definition=edit["previous"] + deletion["previous"]).ok(changed=True)

    assert specs(store) == before


def test_previous_has_a_write_in_doubt(etcd, front_for):
    front = front_for(fill(etcd))
    front.inject(faults.applied_then(faults.stall), faults.writes)
    result = run_module("calico_resource", definition=MESH_OFF, **front.connection, timeout=2)
    result.failure("timeout", changed=True)
    assert stored_mesh(etcd) is False

    etcd.run("calico_resource", definition=result["previous"]).ok(changed=True)
    assert stored_mesh(etcd) is None


def harm_in(run):
    return [finding["code"] for task in run.tasks for finding in task.result.get("findings", [])]


@pytest.mark.parametrize(("serial", "arguments"), [(1, []), (0, ["--check"])])
def test_the_roles_pass_through_their_own_states_without_a_finding(kube, tmp_path, serial, arguments):
    kube.install_calico("v3.32.1")
    inventory = cluster_of("c", kube, tmp_path)
    inventory["all"]["vars"] |= {"calico_on_harm": "fail", "calico_vxlan_mode": "Never", "calico_ipip_mode": "Always"}
    plays = [play | {"serial": serial} if serial else play for play in ROLES]

    run = run_playbook(plays, inventory, args=arguments).ok(changed=True)

    assert harm_in(run) == []
    assert "Not checked" not in run.output
    assert stored_mesh(kube) is (None if arguments else False)


def test_a_role_stops_at_harm(etcd, tmp_path):
    inventory = cluster_of(LETTERS[0], etcd, tmp_path)
    inventory["all"]["vars"] |= {"calico_on_harm": "fail", "calico_network_backend": "vxlan"}
    inventory["all"]["vars"] |= {"calico_vxlan_mode": "Never", "calico_ipip_mode": "Always"}
    versions = etcd.versions()

    run = run_playbook([{"hosts": "cp1", "gather_facts": False, "roles": ["calico_config"]}], inventory)

    (failed,) = run.find(status="failed")
    assert (failed.result["error_kind"], harm_in(run)) == ("harmful", ["unrouted_pool"])
    assert "calico_on_harm: warn" in failed.result["msg"]
    assert etcd.versions() == versions


def test_a_reflector_without_its_peerings_is_harm(etcd, tmp_path):
    inventory = cluster_of("b", etcd, tmp_path)
    inventory["all"]["vars"]["calico_on_harm"] = "fail"
    versions = etcd.versions()

    run = run_playbook([{"hosts": "calico_rr", "gather_facts": False, "roles": ["calico_route_reflector"]}], inventory)

    assert harm_in(run) == ["isolated_node"]
    assert etcd.versions() == versions


def test_the_peering_role_warns_once_of_lost_routes(etcd, tmp_path):
    inventory = cluster_of("a", etcd, tmp_path)
    inventory["all"]["vars"]["calico_peering_mesh"] = False

    run = run_playbook([{"hosts": "cp1", "gather_facts": False, "roles": ["calico_peering"]}], inventory).ok()

    assert harm_in(run) == ["isolated_node"]
    assert " ".join(run.output.split()).count("No BGP session can come up") == 1


def test_routes_lost_to_a_batch_s_as_numbers_come_with_that_cause(etcd, tmp_path):
    etcd.install_calico("v3.32.1")
    etcd.add_node("w2", ipv4="192.0.2.120/24")
    inventory = cluster_of("e", etcd, tmp_path)
    inventory["all"]["vars"]["calico_on_harm"] = "fail"

    run = run_playbook([{"hosts": "cp1", "gather_facts": False, "roles": ["calico_peering"]}], inventory)

    assert sorted(harm_in(run)) == ["as_mismatch", "partitioned"]
