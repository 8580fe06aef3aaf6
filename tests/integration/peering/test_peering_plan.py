"""calico_peering_plan on a real datastore. tests/unit/inventory has most of its decisions."""

import threading

import pytest

from lab import resource

OURS = {"tortie.calico/managed-by": "calico_peering"}
ROUTER = {"router_id": "192.0.2.1", "as": 65001}


def host(name, **variables):
    return {"name": name, "selected": True, "first_control_plane": name == "cp1", **variables}


def routed(name, *peers, **variables):
    return host(name, peer_with_router=True, peers=list(peers), **variables)


def grouped(name, group, rr_id="rr", **variables):
    return host(name, calico_group_id=group, calico_rr_id=rr_id, reflector=name.startswith("rr"), **variables)


@pytest.fixture
def plan(etcd):
    for number, name in enumerate(("cp1", "w1", "rr1", "rr2"), start=101):
        etcd.add_node(name, ipv4=f"192.0.2.{number}/24")
    return lambda *hosts, **options: etcd.run("calico_peering_plan", hosts=list(hosts), **{"mesh": False, **options})


def specs(result, key="definitions"):
    return {item["metadata"]["name"]: item.get("spec") for item in result.ok(changed=False)[key]}


@pytest.mark.parametrize(
    ("hosts", "words"),
    [
        ([grouped("rr1", "a'b", selected=False)], ["'rr1'", "calico_group_id", "label value"]),
        ([grouped("rr1", ["a"])], ["calico_group_id", "a list"]),
        ([host("w1", peer_with_router="maybe")], ["peer_with_router", "true or false"]),
        ([host("w1"), host("w2", node="w1")], ["both Node 'w1'"]),
        ([], ["no cluster host"]),
    ],
)
def test_a_bad_inventory_is_refused_by_name(plan, hosts, words):
    plan(*hosts, reflectors=True).failure("invalid_argument", *words)


def test_a_field_that_the_inventory_dropped_goes_and_a_password_stays(plan, etcd):
    password = {"secretKeyRef": {"name": "bgp", "key": "tor"}}
    spec = {"node": "w1", "peerIP": "192.0.2.1", "asNumber": 65001, "sourceAddress": "UseNodeIP", "password": password}
    etcd.put(resource("BGPPeer", "w1-192.0.2.1", spec | {"filters": ["old"]}))

    etcd.run("calico_resource", definition=plan(routed("w1", ROUTER)).ok()["definitions"]).ok(changed=True)

    peer = etcd.get("BGPPeer", "w1-192.0.2.1")
    assert peer["spec"] == spec
    assert not peer["metadata"].get("annotations"), "only pruning adopts a peer"
    (adoption,) = plan(routed("w1", ROUTER), prune=True).ok()["definitions"]
    assert adoption["metadata"]["annotations"] == OURS


def test_a_node_in_etcd_gets_its_kubernetes_reference_with_its_as_number(plan, etcd):
    other = {"nodeName": "vm", "orchestrator": "openstack"}
    etcd.edit_raw("Node", "w1", lambda node: node["spec"].update(orchRefs=[other]))

    references = specs(plan(routed("w1", ROUTER, local_as=65010)))["w1"]["orchRefs"]

    assert references == [other, {"nodeName": "w1", "orchestrator": "k8s"}]


def test_pruning_waits_for_what_replaces_a_peer(plan, etcd):
    etcd.put(resource("BGPPeer", "w1-old", {"node": "w1", "peerIP": "192.0.2.1", "asNumber": 1}, annotations=OURS))

    waiting = plan(routed("cp1"), routed("w1", ROUTER, selected=False), prune=True, steps=["peerings", "prune"])
    ready = plan(routed("cp1"), routed("w1", ROUTER), prune=True)

    assert (specs(waiting, "removals"), waiting["obsolete"]) == ({}, ["w1-old"])
    assert "Nothing is pruned (w1-old)" in waiting["warnings"][0]
    assert list(specs(ready, "removals")) == ["w1-old"]


def test_a_missing_node_is_named_with_its_near_match_or_waited_for(plan, etcd):
    etcd.add_node("w2.example.org")
    plan(routed("w2", ROUTER)).failure("not_found", "Node 'w2'", "'w2.example.org'", "kube_override_hostname")
    plan(routed("w2", ROUTER), wait=True, timeout=1).failure("not_found", "Node 'w2'")

    predicted = plan(routed("w2", ROUTER, local_as=65010), wait=True, check_mode=True)
    assert (list(specs(predicted)), list(specs(predicted, "postponed"))) == (["w2-192.0.2.1", "default"], ["w2"])

    registration = threading.Timer(0.5, etcd.add_node, ["w2"])
    registration.start()
    assert "w2-192.0.2.1" in specs(plan(routed("w2", ROUTER), wait=True))
    registration.join()
