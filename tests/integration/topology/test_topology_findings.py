"""Each finding of calico_topology_info, and the clusters that must have none."""

import pytest

from lab import closed_url, resource
from lab.bgp.designs import (
    BETWEEN_REFLECTORS,
    MESH_OFF,
    REFLECTOR,
    TO_REFLECTORS,
    codes,
    finding,
    group_peering,
    node,
    peer,
)

WORKERS = [node(f"w{number}", number) for number in (1, 2, 3)]
VXLAN = resource("IPPool", "pool", {"cidr": "198.18.0.0/16", "vxlanMode": "Always"})
ROUTER = {"peerIP": "203.0.113.1", "asNumber": 65500}


def reflector(number, cluster_id="1.0.0.1", **labels):
    return node(f"rr{number}", 100 + number, {REFLECTOR: "true", **labels}, routeReflectorClusterID=cluster_id)


def two_groups(second_id):
    members = [
        node(f"{group}{n}", base + n, {"calico-group-id": group})
        for group, base in (("a", 0), ("b", 9))
        for n in (1, 2)
    ]
    first, second = reflector(1, **{"calico-rr-id": "a"}), reflector(2, second_id, **{"calico-rr-id": "b"})
    return [*members, first, second, group_peering("a"), group_peering("b"), MESH_OFF]


def examine(store, resources, **options):
    for item in resources:
        store.put(item)
    return store.run("calico_topology_info", **options).ok(changed=False)


DUAL_STACK = [node(f"w{n}", n, ipv6Address=f"2001:db8::{n}/64") for n in (1, 2)]
SOUND = {
    "empty": [],
    "one node": WORKERS[:1],
    "mesh": WORKERS,
    "mesh, each in its own AS": [node(f"w{n}", n, asNumber=65000 + n) for n in (1, 2, 3)],
    "mesh and a router": [*WORKERS, peer("router", **ROUTER)],
    "two reflectors": [*WORKERS, reflector(1), reflector(2), TO_REFLECTORS, BETWEEN_REFLECTORS, MESH_OFF],
    "one reflector beside the mesh": [*WORKERS, reflector(1), TO_REFLECTORS, BETWEEN_REFLECTORS],
    "only an outside router": [*WORKERS, peer("router", **ROUTER), MESH_OFF],
    "only an outside reflector": [*WORKERS, peer("router", peerIP="203.0.113.1", asNumber=64512), MESH_OFF],
    "a router each": [*WORKERS, *(peer(f"w{n}", node=f"w{n}", **ROUTER) for n in (1, 2, 3)), MESH_OFF],
    "dual-stack nodes, an IPv4 router": [*DUAL_STACK, peer("router", **ROUTER), MESH_OFF],
    "no BGP addresses": [resource("Node", "w1"), resource("Node", "w2"), MESH_OFF],
    "VXLAN without BGP": [*WORKERS, VXLAN, MESH_OFF],
    "dual-stack nodes, VXLAN in IPv4 alone": [*DUAL_STACK, VXLAN, MESH_OFF],
    "pods as peers": [*WORKERS, peer("pods", localWorkloadSelector="has(bgp)", asNumber=65400)],
}


@pytest.mark.parametrize("design", SOUND)
def test_a_sound_cluster_has_no_finding(etcd, design):
    assert examine(etcd, SOUND[design])["findings"] == []


def test_a_cluster_id_isolates_its_node_while_the_mesh_is_on(store):
    result = examine(store, [*WORKERS, reflector(1)], nodes=["rr1", "w1"])
    found = finding(result, "isolated_node")
    assert (found["severity"], found["nodes"]) == ("error", ["rr1"])
    assert "out of the mesh" in found["msg"]
    assert [(item["node"], item["peer_node"]) for item in result["sessions"]] == [("w1", "w2"), ("w1", "w3")]


def test_the_mesh_off_before_any_reflector_isolates_everyone(etcd):
    result = examine(etcd, [*WORKERS, TO_REFLECTORS, MESH_OFF])
    assert codes(result) == ["empty_selector", "isolated_node"]
    assert finding(result, "isolated_node")["nodes"] == ["w1", "w2", "w3"]
    assert f'peerSelector "has({REFLECTOR})"' in finding(result, "empty_selector")["msg"]


def test_a_fault_in_both_families_is_reported_once(etcd):
    assert finding(examine(etcd, [*DUAL_STACK, MESH_OFF]), "isolated_node")["msg"].startswith("IPv4 and IPv6: ")


def test_an_ipv6_pool_without_ipv6_sessions_is_a_warning(etcd):
    pool = resource("IPPool", "pool", {"cidr": "2001:db8:1::/48"})
    found = finding(examine(etcd, [*DUAL_STACK, pool, peer("router", **ROUTER), MESH_OFF]), "isolated_node")
    assert (found["severity"], found["msg"][:5]) == ("warning", "IPv6:")


def test_nodes_that_vxlan_connects_may_do_without_sessions(etcd):
    result = examine(etcd, [*WORKERS, VXLAN, peer("border", node="w1", **ROUTER), MESH_OFF])
    assert (codes(result, "error"), finding(result, "isolated_node")["nodes"]) == ([], ["w2", "w3"])


def test_a_hub_without_a_cluster_id_passes_nothing_on(etcd):
    found = finding(
        examine(etcd, [*WORKERS, node("hub", 9, {REFLECTOR: "true"}), TO_REFLECTORS, MESH_OFF]), "partitioned"
    )
    assert (found["severity"], found["nodes"]) == ("error", ["w1", "w2", "w3"])
    assert "w2 never learns those of w1" in found["msg"]


def test_groups_need_their_reflectors_to_peer(etcd):
    assert codes(examine(etcd, two_groups("1.0.0.2")), "error") == ["partitioned"]
    assert codes(examine(etcd, [BETWEEN_REFLECTORS])) == ["single_reflector"] * 2


def test_one_cluster_id_with_different_clients_partitions_them(store):
    result = examine(store, [*two_groups("1.0.0.1"), BETWEEN_REFLECTORS])
    assert finding(result, "shared_cluster_id")["nodes"] == ["rr1", "rr2"]
    assert finding(result, "partitioned")["nodes"] == ["a1", "a2", "b1", "b2"]


def test_a_single_reflector_is_a_warning(etcd):
    result = examine(etcd, [*WORKERS, reflector(1), TO_REFLECTORS, BETWEEN_REFLECTORS, MESH_OFF])
    assert codes(result) == codes(result, "warning") == ["single_reflector"]
    assert finding(result, "single_reflector")["nodes"] == ["rr1"]


def test_an_address_is_a_duplicate_in_any_spelling(etcd):
    twins = [node("old", 7, ipv6Address="2001:DB8:0::7/64"), node("new", 8, ipv6Address="2001:db8::7/48")]
    found = finding(examine(etcd, [*WORKERS, *twins]), "duplicate_address")
    assert (found["severity"], found["nodes"]) == ("error", ["new", "old"])
    assert "2001:db8::7" in found["msg"]


def test_a_peer_for_the_inventory_name_suggests_the_real_one(etcd):
    found = finding(examine(etcd, [node("w1.example.org", 1), peer("w1-tor", node="w1", **ROUTER)]), "unknown_node")
    assert "BGPPeer w1-tor" in found["msg"]
    assert "'w1.example.org'" in found["msg"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"asNumber": 65009}, "w1 expects AS 65009 of w2, which presents AS 64512"),
        ({}, "w1 expects AS 0 of w2"),
        ({"asNumber": 64512, "localASNumber": 65009}, "w2 expects AS 64512 of w1, which presents AS 65009"),
    ],
)
def test_a_wrong_as_is_named_with_the_right_one(etcd, spec, words):
    result = examine(etcd, [*WORKERS[:2], peer("direct", node="w1", peerIP="192.0.2.2", **spec), MESH_OFF])
    assert words in finding(result, "as_mismatch")["msg"]
    assert finding(result, "as_mismatch")["nodes"] == finding(result, "isolated_node")["nodes"] == ["w1", "w2"]


def test_a_router_needs_an_as_number(etcd):
    assert "no asNumber" in finding(examine(etcd, [*WORKERS, peer("tor", peerIP="203.0.113.1")]), "as_mismatch")["msg"]


def test_manual_reverse_peering_needs_its_other_half(etcd):
    manual = {"asNumber": 64512, "reversePeering": "Manual"}
    result = examine(etcd, [*WORKERS[:2], peer("there", node="w1", peerIP="192.0.2.2", **manual), MESH_OFF])
    assert codes(result) == ["isolated_node", "one_sided_session"]
    assert examine(etcd, [peer("back", node="w2", peerIP="192.0.2.1", **manual)])["findings"] == []


def test_a_label_without_a_cluster_id_doubles_the_mesh(etcd):
    assert codes(examine(etcd, [*WORKERS, node("rr1", 9, {REFLECTOR: "true"}), TO_REFLECTORS])) == ["duplicate_session"]


@pytest.mark.parametrize("spec", [{"peerIP": "banana"}, {"peerSelector": "has("}, {}, {"peerIP": 7, "node": []}])
def test_a_peer_that_calico_ignores_is_named_and_ignored(etcd, spec):
    result = examine(etcd, [*WORKERS, peer("broken", **spec)])
    assert "BGPPeer broken" in finding(result, "invalid_peer")["msg"]
    assert result["summary"]["sessions"] == 6


def test_stale_nodes_are_found_with_a_kubeconfig(etcd, kube):
    renamed = node("calico-name", 7)
    renamed["spec"]["orchRefs"] = [{"orchestrator": "k8s", "nodeName": "kube-name"}]
    for name in ("w1", "w2", "kube-name"):
        kube.add_node(name)
    assert examine(etcd, [*WORKERS, renamed])["findings"] == []

    result = examine(etcd, [], kubeconfig=kube.kubeconfigs["admin"], definition=node("planned", 8))
    assert finding(result, "stale_node")["nodes"] == ["w3"]
    assert "name: w3 and unset: [ipv4_address, ipv6_address]" in finding(result, "stale_node")["msg"]
    assert result["connection"]["endpoint"] == etcd.url


def test_kubernetes_out_of_reach_makes_no_node_stale(etcd, kube):
    dead = {
        "current-context": "dead",
        "contexts": [{"name": "dead", "context": {"cluster": "dead"}}],
        "clusters": [{"name": "dead", "cluster": {"server": closed_url()}}],
    }
    for kubeconfig in (kube.kubeconfigs["worker"], dead, "/nonexistent/admin.conf"):
        result = examine(etcd, WORKERS, kubeconfig=kubeconfig)
        assert result["findings"] == []
        assert "Stale Nodes were not looked for" in " ".join(result["warnings"])
