"""The worked example of docs/racks.md, and the fields that Kubespray has no word for."""

import re

import yaml

from lab import ROOT, planted, run_playbook
from lab.inventories import cluster_of, stored_mesh

NETWORKS = {"a": "192.0.2", "b": "198.51.100", "c": "203.0.113"}
PEERING = [{"hosts": "all", "gather_facts": False, "roles": ["calico_peering"]}]


def test_the_three_racks_of_the_docs(store):
    page = (ROOT / "docs/racks.md").read_text().replace("tortie.calico.", "")
    inventory, plays = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page, re.S))
    plays[0]["vars"]["calico_connection"] = store.connection
    for rack, network in NETWORKS.items():
        for number, host in enumerate(inventory["all"]["children"][f"rack_{rack}"]["hosts"], start=10):
            store.add_node(host, ipv4=f"{network}.{number}/24", labels={"rack": rack})
    store.install_calico()
    before = store.versions()

    run_playbook(plays, inventory, args=["--check"]).ok(changed=True)
    assert store.versions() == before
    run_playbook(plays, inventory).ok(changed=True)

    assert sorted(store.names("IPPool")) == ["rack-a", "rack-b", "rack-c"]
    assert sorted(store.names("BGPPeer")) == [
        *(f"router-rack-{rack}" for rack in NETWORKS),
        *(f"rr-{rack}-to-node" for rack in NETWORKS),
        "rr-mesh",
    ]
    assert store.get("FelixConfiguration", "default")["spec"]["prometheusMetricsEnabled"] is True
    assert store.get("Node", "w-b")["spec"]["bgp"]["asNumber"] == 65002
    assert stored_mesh(store) is False
    topology = store.run("calico_topology_info", nodes=["w-b"]).ok()
    assert [finding for finding in topology["findings"] if finding["severity"] == "error"] == []
    assert sorted(session["address"] for session in topology["sessions"]) == [f"198.51.100.{n}" for n in (1, 12, 13)]
    written = store.versions()
    again = run_playbook(plays, inventory).ok(changed=False)
    assert store.versions() == written
    assert [warning for task in again.tasks for warning in task.result.get("warnings", [])] == []


def test_a_password_in_plain_text_reaches_no_output(etcd, tmp_path):
    inventory = cluster_of("e", etcd, tmp_path)
    hosts = inventory["all"]["hosts"]
    hosts["cp1"]["peers"][0]["password"] = planted()
    hosts["w1"]["peers"][0]["password"] = {"secretKeyRef": {"name": "bgp", "key": "tor"}}
    hosts["w1"]["calico_peering_peers"] = [hosts["w1"]["peers"][0] | {"spec": {"password": planted()}}]
    direct = {"hosts": [{"name": "cp1", "peer_with_router": True, "peers": hosts["cp1"]["peers"]}], "new_cluster": True}
    plays = [PEERING[0] | {"tasks": [{"calico_peering_plan": direct, "run_once": True}]}]

    # run_playbook fails on any output that has a planted secret.
    run = run_playbook(plays, inventory, args=["-vvvv", "--diff"]).ok(changed=True)
    as_parameter = {"role": "calico_peering", "calico_peering_peers": hosts["cp1"]["peers"]}
    others = [{"hosts": "cp1", "gather_facts": False, "roles": [as_parameter, "calico_preflight", "calico_doctor"]}]
    inventory["all"]["vars"]["calico_bgp_check_socket_dir"] = str(tmp_path)
    hosts["w1"]["calico_peering_peers"][0]["spec"] = {"password": {"secretKeyRef": planted()}}
    run_playbook(others, inventory, args=["-vvvv"], env={"ANSIBLE_PIPELINING": "0"}).ok(changed=False)
    config = {"hosts": "all", "gather_facts": False, "roles": ["calico_config"]}
    mesh = {"calico_config_bgp": {"nodeMeshPassword": planted()}}
    [refusal] = run_playbook([config], inventory, args=["-vvvv"], extra_vars=mesh).find(status="failed")

    assert "nodeMeshPassword" in refusal.result["msg"]
    assert "The password of router '192.0.2.1' in peers is not written" in " ".join(run.output.split())
    assert "password" not in etcd.get("BGPPeer", "cp1-192.0.2.1")["spec"]
    assert etcd.get("BGPPeer", "w1-tor")["spec"]["password"] == {"secretKeyRef": {"name": "bgp", "key": "tor"}}


def test_a_dropped_local_as_is_named_and_then_pruned(store, tmp_path):
    inventory = cluster_of("e", store, tmp_path)
    run_playbook(PEERING, inventory).ok(changed=True)
    del inventory["all"]["hosts"]["w1"]["local_as"]

    kept = run_playbook(PEERING, inventory).ok(changed=False)
    run_playbook(PEERING, inventory, extra_vars={"calico_peering_prune": True}).ok(changed=True)

    assert "no longer has a local_as for Node w1" in " ".join(kept.output.split())
    assert "asNumber" not in store.get("Node", "w1")["spec"]["bgp"]
    assert store.get("Node", "cp1")["spec"]["bgp"]["asNumber"] == 65010
