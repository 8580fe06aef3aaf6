"""calico_node, on both datastores."""

import json

import pytest

from lab import faults, resource, run_module, start_module
from lab.process import wait_until

REFLECTOR = {"route_reflector_cluster_id": "224.0.0.1", "labels": {"i-am-a-route-reflector": "true"}}


def configure(store, name="node-1", **options):
    return store.run("calico_node", name=name, **options)


def bgp(store):
    return store.get("Node", "node-1")["spec"].get("bgp")


def labels(store):
    return store.get("Node", "node-1")["metadata"].get("labels", {})


def test_the_cluster_id_as_number_and_labels_go_in_one_write(front):
    result = run_module("calico_node", name="node-1", as_number=65001, **REFLECTOR, **front.connection).ok(changed=True)
    assert (result["action"], result["attempts"], len(front.writes)) == ("updated", 1, 1)
    wanted = {"ipv4Address": "192.0.2.10/24", "asNumber": 65001, "routeReflectorClusterID": "224.0.0.1"}
    assert bgp(front.store) == result["resource"]["spec"]["bgp"] == wanted
    assert labels(front.store) == result["resource"]["metadata"]["labels"]
    assert labels(front.store)["i-am-a-route-reflector"] == "true"
    assert result["resource"]["metadata"]["resourceVersion"] == front.store.version("Node", "node-1")


def test_the_diff_shows_the_change_and_no_server_metadata(seeded):
    diff = configure(seeded, diff=True, **REFLECTOR).ok(changed=True)["diff"]
    (diff,) = diff if isinstance(diff, list) else [diff]
    assert "224.0.0.1" in json.dumps(diff["after"])
    assert "224.0.0.1" not in json.dumps(diff["before"])
    assert "resourceVersion" not in json.dumps(diff)
    assert not configure(seeded, diff=True, **REFLECTOR).ok(changed=False).get("diff")


def test_everything_else_in_etcd_is_as_it_was(etcd):
    etcd.add_node("node-1", ipv4IPIPTunnelAddr="198.51.100.1", futureField={"a": [1, None]}, labels={"rack": "a"})

    def add_unknown(node):
        node["future"] = {"big": 2**63 - 1, "fraction": 0.1, "empty": {}, "text": "é\u2028<&>"}
        node["metadata"]["finalizers"] = ["example.com/hold"]
        node["spec"]["wireguard"] = {"interfaceIPv4Address": "198.51.100.2"}
        node["status"] = {"wireguardPublicKey": "public"}

    etcd.edit_raw("Node", "node-1", add_unknown)
    expected = etcd.raw("Node", "node-1")
    expected["spec"]["bgp"]["routeReflectorClusterID"] = "224.0.0.1"
    expected["metadata"]["labels"]["i-am-a-route-reflector"] = "true"
    configure(etcd, **REFLECTOR).ok(changed=True)
    assert etcd.raw("Node", "node-1") == expected


def test_everything_else_in_kubernetes_is_as_it_was(kube):
    annotations = {
        "projectcalico.org/IPv4Address": "192.0.2.10/24",
        "projectcalico.org/IPv6Address": "not an address",
        "projectcalico.org/ASNumber": "1.10",
        "projectcalico.org/Future": "kept",
        "projectcalico.org/annotations": '{ "note": "spacing too" }',
        "example.com/other": "é\u2028<&>",
    }
    metadata = {"name": "node-1", "labels": {"zone": "a"}, "annotations": annotations, "finalizers": ["example.com/x"]}
    spec = {"podCIDR": "198.51.100.0/24", "taints": [{"key": "k", "effect": "NoSchedule"}]}
    status = {"capacity": {"cpu": "4"}, "images": [{"names": ["image"], "sizeBytes": 2**62}]}
    kube.put_raw({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status})
    expected = kube.raw("Node", "node-1")

    configure(kube, **REFLECTOR).ok(changed=True)
    stored = kube.raw("Node", "node-1")
    assert json.loads(stored["metadata"]["annotations"].pop("projectcalico.org/labels")) == REFLECTOR["labels"]
    assert stored["metadata"]["annotations"].pop("projectcalico.org/RouteReflectorClusterID") == "224.0.0.1"
    assert expected["metadata"]["managedFields"][0] in stored["metadata"]["managedFields"]
    for node in (stored, expected):
        del node["metadata"]["resourceVersion"], node["metadata"]["managedFields"]
    assert stored == expected


def test_the_node_from_the_kubespray_report_keeps_its_fields(etcd, shared_dir):
    node = json.loads((shared_dir / "calico/etcd-node.json").read_text())
    etcd.put(node)
    configure(etcd, "kube-master-1", route_reflector_cluster_id="1.0.0.1").ok(changed=True)
    node["spec"]["bgp"]["routeReflectorClusterID"] = "1.0.0.1"
    assert etcd.raw("Node", "kube-master-1") == node


def test_a_null_label_is_removed_and_the_others_stay(store):
    store.add_node("node-1", labels={"old": "1", "kept": "2"}, kube_labels={})
    configure(store, labels={"old": None, "never-there": None, "empty": ""}).ok(changed=True)
    assert labels(store) == {"kept": "2", "empty": ""}
    configure(store, labels={"old": None}).ok(changed=False)


def test_label_values_that_yaml_did_not_quote_become_text(seeded):
    configure(seeded, labels={"reflector": True, "rack": 7}).ok(changed=True)
    assert (labels(seeded)["reflector"], labels(seeded)["rack"]) == ("true", "7")


@pytest.mark.parametrize(
    ("option", "field"),
    [
        ("route_reflector_cluster_id", "routeReflectorClusterID"),
        ("as_number", "asNumber"),
        ("ipv4_address", "ipv4Address"),
        ("ipv6_address", "ipv6Address"),
    ],
)
def test_unset_removes_one_field(store, option, field):
    store.add_node("node-1", asNumber=65001, routeReflectorClusterID="224.0.0.1", ipv6Address="2001:db8::1/64")
    expected = bgp(store)
    del expected[field]
    configure(store, unset=[option]).ok(changed=True)
    assert bgp(store) == expected
    configure(store, unset=[option]).ok(changed=False)


def test_an_emptied_bgp_section_is_dropped_as_calico_refuses_an_empty_one(store):
    store.add_node("node-1", ipv4=None, asNumber=65001)
    configure(store, unset=["as_number"]).ok(changed=True)
    assert bgp(store) is None


def test_a_null_option_demotes_no_reflector(store):
    store.add_node("node-1", routeReflectorClusterID="224.0.0.1", asNumber=65001)
    configure(store, route_reflector_cluster_id=None, as_number=None, labels=None, unset=None).ok(changed=False)


@pytest.mark.parametrize("spelling", [65546, "65546", "1.10"])
def test_spellings_of_one_as_number_are_no_change(store, spelling):
    store.add_node("node-1", asNumber=65546)
    configure(store, as_number=spelling).ok(changed=False)


def test_the_largest_as_number_is_stored_exactly(seeded):
    configure(seeded, as_number=4294967295).ok(changed=True)
    assert bgp(seeded)["asNumber"] == 4294967295


@pytest.mark.parametrize("value", ["b", None])
def test_a_label_that_kubernetes_shadows_is_an_error(store, value):
    store.add_node("node-1", kube_labels={"rack": "zone-a"})
    versions = store.versions()
    for check_mode in (True, False):
        result = configure(store, labels={"rack": value}, as_number=65001, check_mode=check_mode)
        result.failure("invalid_argument", "Node node-1", "rack", "zone-a", "Kubernetes")
    assert store.versions() == versions


def test_a_label_that_kubernetes_already_gives_is_no_change(store):
    store.add_node("node-1", kube_labels={"rack": "a"})
    configure(store, labels={"rack": "a"}).ok(changed=False)


@pytest.mark.parametrize(
    ("asked", "near"),
    [("rr1", "rr1.example.org"), ("worker-7.example.org", "worker-7"), ("wroker-7", "worker-7")],
)
def test_a_missing_node_fails_at_once_and_suggests_a_near_name(store, asked, near):
    for name in ("rr1.example.org", "worker-7", "database"):
        store.add_node(name)
    versions = store.versions()
    result = configure(store, asked, **REFLECTOR).failure("not_found", f"Node {asked}").at_once()
    assert near in result["msg"].replace(asked, "", 1)
    assert "database" not in result["msg"]
    assert store.versions() == versions


def test_wait_configures_the_node_once_it_registers(store, front_for):
    front = front_for(store)
    run = start_module("calico_node", name="node-1", wait=True, **REFLECTOR, **front.connection)
    wait_until(lambda: len(list(filter(faults.reads, front.requests))) >= 3, "the module to poll")
    store.add_node("node-1")
    run.result().ok(changed=True)
    assert bgp(store)["routeReflectorClusterID"] == "224.0.0.1"


def test_wait_gives_up_at_the_deadline_and_suggests_a_near_name(store):
    store.add_node("rr1.example.org")
    result = configure(store, "rr1", wait=True, timeout=3, **REFLECTOR)
    result.failure("not_found", "rr1.example.org").within(3)
    assert result.seconds > 1.5


def test_a_node_deleted_under_the_write_is_not_created_again(front):
    front.inject(faults.preceded_by(lambda: front.store.delete("Node", "node-1")), faults.writes, times=1)
    run_module("calico_node", name="node-1", **REFLECTOR, **front.connection).failure("not_found", "node-1")
    assert front.store.names("Node") == []


def test_a_kubernetes_node_is_shown_as_calico_shows_it(kube):
    kube.put(resource("Node", "node-1", {"bgp": {"ipv4Address": "192.0.2.10/24", "routeReflectorClusterID": "banana"}}))
    (node,) = kube.run("calico_resource_info", kind="Node").ok()["resources"]
    assert node["spec"] == {
        "bgp": {"ipv4Address": "192.0.2.10/24"},
        "orchRefs": [{"nodeName": "node-1", "orchestrator": "k8s"}],
        "addresses": [
            {"address": "192.0.2.10/24", "type": "CalicoNodeIP"},
            {"address": "192.0.2.10", "type": "InternalIP"},
        ],
    }
