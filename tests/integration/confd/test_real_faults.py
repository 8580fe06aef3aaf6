"""The gate and the findings, against faults in Calico's own confd and BIRD."""

import time

from lab import resource, run_playbook
from lab.bgp import facts, trials
from lab.bgp.designs import MESH_OFF, finding, node, peer

GATE = [{"hosts": "w1", "gather_facts": False, "roles": ["calico_bgp_check"]}]


def test_the_gate_names_a_stall_and_its_repair_works(real_cluster_on, etcd, kube):
    cluster = real_cluster_on(etcd, kube).boot("cp1", "w1", "w2-old")
    cluster.stall(replaced="w2-old", by="w2-new", rebooted="w1")

    run = run_playbook(GATE, cluster.inventory(calico_bgp_check_timeout=3))
    (failure,) = run.find(status="failed")
    assert "w2-old (192.0.2.3) is down and has no Kubernetes Node" in failure.result["msg"]
    assert "withholds its IPv4 routes" in failure.result["msg"]
    assert {("w1", "cp1"), ("w1", "w2-new")} <= cluster.missing_routes()

    etcd.run("calico_node", name="w2-old", unset=["ipv4_address", "ipv6_address"]).ok(changed=True)
    run_playbook(GATE, cluster.inventory(calico_bgp_check_wait_for="exact", calico_bgp_check_timeout=60)).ok()
    cluster.wait_for_routes()


def test_the_gate_passes_on_kubernetes(real_cluster_on, kube):
    cluster = real_cluster_on(kube).boot("cp1", "w1", ipv6=True)
    run_playbook(GATE, cluster.inventory(calico_bgp_check_wait_for="exact")).ok(changed=False)


def test_a_doubled_session_stays_down_once_it_drops(real_cluster_on, etcd):
    trials.load(etcd, [node("n1", 1), node("n2", 2), peer("again", nodeSelector="all()", peerSelector="all()")])
    cluster = real_cluster_on(etcd)
    for number in (1, 2):
        cluster.plug(f"n{number}", number, (4,)).run_as_rendered()
    cluster.wait_for_routes()

    cluster.machines["n1"].ask("restart Mesh_192_0_2_2")
    time.sleep(15)

    assert cluster.missing_routes() == {("n1", "n2"), ("n2", "n1")}
    assert "both can stay down" in finding(etcd.run("calico_topology_info").ok(), "duplicate_session")["msg"]


def test_a_filter_on_some_blocks_costs_only_the_node_that_has_one(release, etcd):
    rule = {"action": "Reject", "cidr": "198.18.3.0/24", "matchOperator": "Equal"}
    design = [
        *(node("n1", 1, routeReflectorClusterID="1.0.0.1"), node("n2", 2), node("n3", 3), MESH_OFF),
        peer("hub", node="n1", peerSelector="all()", filters=["f"]),
        resource("BGPFilter", "f", {"exportV4": [rule]}),
    ]
    assert trials.gaps_from_bird(release, etcd, [design]) == [["IPv4 n1 lacks n3", "IPv4 n2 lacks n3"]]
    result = etcd.run("calico_topology_info", nodes=["n1", "n2", "n3"]).ok()
    assert finding(result, "filtered_routes")["severity"] == "warning"
    assert facts.predicted_gaps(result) == []
