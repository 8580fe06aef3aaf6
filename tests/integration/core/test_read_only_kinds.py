"""Kinds that only others write come out as Calico shows them."""

import json

from lab import resource

BLOCK = {"cidr": "198.51.100.64/26", "affinity": "host:node-1", "allocations": [0, None], "unallocated": [1]}
IPAM_IN_ETCD = {
    "assignment/ipv4/block/198.51.100.64-26": BLOCK,
    "host/node-1/ipv4/block/198.51.100.64-26": {"state": "confirmed"},
    "handle/k8s-pod-network.AB": {"block": {"198.51.100.64/26": 1}},
    "config": {"strict_affinity": True},
}
RULES = {"selector": "has(web)", "ingress": [{"action": "Allow", "protocol": "TCP", "destination": {"ports": [80]}}]}
WRITTEN_BY_CALICOCTL = [
    resource("Tier", "security", {"order": 10}),
    resource("GlobalNetworkPolicy", "web", RULES, labels={"team": "a"}),
    resource("GlobalNetworkPolicy", "security.web", {"tier": "security", **RULES}),
    resource("StagedGlobalNetworkPolicy", "web", RULES),
    resource("NetworkPolicy", "web", RULES, namespace="default"),
    resource("StagedNetworkPolicy", "web", RULES, namespace="default"),
    resource("GlobalNetworkSet", "offices", {"nets": ["192.0.2.0/24"]}, annotations={"note": "a"}),
    resource("NetworkSet", "offices", {"nets": ["192.0.2.0/24"]}, namespace="default"),
    resource("HostEndpoint", "uplink", {"node": "node-1", "interfaceName": "eth0"}),
    resource("KubeControllersConfiguration", "default", {"logSeverityScreen": "Info", "controllers": {}}),
]


def read(store, kind, **options):
    return store.run("calico_resource_info", kind=kind, **options).ok()["resources"]


def test_ipam_in_etcd_is_named_from_its_keys(etcd):
    for key, value in IPAM_IN_ETCD.items():
        etcd.gateway.put(f"/calico/ipam/v2/{key}", json.dumps(value).encode())

    found = {
        kind: [(item["metadata"]["name"], item["spec"]) for item in read(etcd, kind)]
        for kind in ("IPAMBlock", "BlockAffinity", "IPAMHandle", "IPAMConfiguration")
    }

    affinity = {"state": "confirmed", "node": "node-1", "type": "host", "cidr": "198.51.100.64/26"}
    assert found == {
        "IPAMBlock": [("198-51-100-64-26", BLOCK)],
        "BlockAffinity": [("node-1-198-51-100-64-26", affinity)],
        "IPAMHandle": [("k8s-pod-network.ab", {"block": {"198.51.100.64/26": 1}, "handleID": "k8s-pod-network.AB"})],
        "IPAMConfiguration": [("default", {"strictAffinity": True, "autoAllocateBlocks": False})],
    }
    assert read(etcd, "IPAMBlock", name="198-51-100-64-26") == read(etcd, "IPAMBlock")
    assert read(etcd, "IPAMBlock", name="198-51-100-0-26") == []


def test_a_listed_node_is_the_same_as_one_read_by_name(store):
    """Kubernetes sends the list as protobuf, and the single Node as JSON."""
    store.add_node("node-1", labels={"empty": ""}, asNumber=65001, ipv6Address="2001:db8::1/64")
    assert read(store, "Node") == read(store, "Node", name="node-1") != []


def test_a_policy_of_the_default_tier_is_selected_by_its_tier(store):
    store.put(resource("GlobalNetworkPolicy", "web", RULES))
    found = read(store, "GlobalNetworkPolicy", selector="projectcalico.org/tier == 'default'")
    assert [policy["metadata"]["name"] for policy in found] == ["web"]


def without_artefacts(shown):
    """The releases of calicoctl differ in which empty structs they print, and in whether they fill in the tier."""
    if isinstance(shown, list):
        return [without_artefacts(item) for item in shown]
    if not isinstance(shown, dict):
        return shown
    return {k: without_artefacts(v) for k, v in shown.items() if v != {} and (k, v) != ("tier", "default")}


def test_each_kind_reads_as_calicoctl_shows_it(store, calicoctl):
    store.add_node("node-1", labels={"rack": "a"}, asNumber=65001)
    for document in WRITTEN_BY_CALICOCTL:
        calicoctl.apply(store, document)

    for document in [resource("Node", "node-1"), *WRITTEN_BY_CALICOCTL]:
        kind, name = document["kind"], document["metadata"]["name"]
        [ours] = read(store, kind, name=name)
        assert without_artefacts(ours) == without_artefacts(calicoctl.get(store, kind, name))
        assert ours in read(store, kind)
