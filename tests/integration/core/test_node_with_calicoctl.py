"""A real calicoctl and calico_node must agree about a Node."""

import json

REFLECTOR = {"route_reflector_cluster_id": "224.0.0.1", "as_number": 65001, "labels": {"reflector": "true"}}


def test_calicoctl_shows_what_we_wrote_and_can_still_update_it(seeded, calicoctl):
    seeded.run("calico_node", name="node-1", **REFLECTOR).ok(changed=True)
    node = calicoctl.get(seeded, "node", "node-1")
    assert (node["spec"]["bgp"]["routeReflectorClusterID"], node["spec"]["bgp"]["asNumber"]) == ("224.0.0.1", 65001)
    assert node["metadata"]["labels"]["reflector"] == "true"
    calicoctl.ok(seeded, "replace", "-f", "-", document=node)


def test_a_node_that_calicoctl_configured_is_no_change(seeded, calicoctl):
    patch = {"spec": {"bgp": {"routeReflectorClusterID": "224.0.0.1", "asNumber": 65001}}}
    calicoctl.ok(seeded, "patch", "node", "node-1", "--patch", json.dumps(patch))
    calicoctl.ok(seeded, "label", "node", "node-1", "reflector=true")
    versions = seeded.versions()
    seeded.run("calico_node", name="node-1", **REFLECTOR).ok(changed=False)
    assert seeded.versions() == versions


def test_we_show_a_node_as_calicoctl_does(store, calicoctl):
    fields = {"asNumber": 65001, "ipv6Address": "2001:db8::1/64", "ipv4IPIPTunnelAddr": "198.51.100.1"}
    store.add_node("node-1", labels={"rack": "a"}, **fields)
    (ours,) = store.run("calico_resource_info", kind="Node", name="node-1").ok()["resources"]
    theirs = calicoctl.get(store, "node", "node-1")
    assert (ours["metadata"], ours["spec"]) == (theirs["metadata"], theirs["spec"])
    assert ours.get("status", {}) == theirs.get("status", {})


def test_we_read_the_version_that_calicoctl_reads(seeded, calicoctl):
    version = seeded.run("calico_version_check").ok()["version"]
    assert ["Cluster", "Version:", version] in [line.split() for line in calicoctl.ok(seeded, "version").splitlines()]
