"""That calico_topology_info reads what its findings depend on. tests/unit/bgp has each finding."""

from lab import closed_url, resource
from lab.bgp.designs import BETWEEN_REFLECTORS, MESH_OFF, REFLECTOR, codes, finding, group_peering, node
from lab.gateway import encode

WORKERS = [node(f"w{number}", number) for number in (1, 2, 3)]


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


def test_a_cluster_id_isolates_its_node_while_the_mesh_is_on(store):
    result = examine(store, [*WORKERS, reflector(1)], nodes=["rr1", "w1"])
    found = finding(result, "isolated_node")
    assert (found["severity"], found["nodes"]) == ("error", ["rr1"])
    assert "out of the mesh" in found["msg"]
    assert [(item["node"], item["peer_node"]) for item in result["sessions"]] == [("w1", "w2"), ("w1", "w3")]


def test_one_cluster_id_with_different_clients_partitions_them(store):
    result = examine(store, [*two_groups("1.0.0.1"), BETWEEN_REFLECTORS])
    assert finding(result, "shared_cluster_id")["nodes"] == ["rr1", "rr2"]
    assert finding(result, "partitioned")["nodes"] == ["a1", "a2", "b1", "b2"]


def test_the_release_is_read(store):
    nodes = [node("w1", 1, asNumber=65001), *WORKERS[1:]]
    for version, errors in (("v3.31.5", []), ("v3.32.1", ["as_mismatch", "isolated_node"])):
        release = resource("ClusterInformation", "default", {"calicoVersion": version})
        assert codes(examine(store, [*nodes, release])) == errors


def test_felixs_settings_and_the_blocks_of_a_disabled_pool_are_read(etcd):
    pool = resource("IPPool", "pool", {"cidr": "198.18.0.0/16", "ipipMode": "Always"})
    old = resource("IPPool", "old", {"cidr": "198.19.0.0/16", "disabled": True})
    release = resource("ClusterInformation", "default", {"calicoVersion": "v3.31.5"})
    assert codes(examine(etcd, [*WORKERS, MESH_OFF, pool, old, release])) == ["isolated_node"]
    felix = resource("FelixConfiguration", "default", {"programClusterRoutes": "Enabled"})
    assert codes(examine(etcd, [felix])) == []
    block = {"key": encode("/calico/ipam/v2/assignment/ipv4/block/198.19.0.0-26")}
    etcd.gateway.call("kv/put", block | {"value": encode('{"cidr": "198.19.0.0/26"}')})
    assert codes(examine(etcd, [])) == ["isolated_node"]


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
