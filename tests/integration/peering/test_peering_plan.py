"""The decisions of calico_peering_plan, without the cost of a playbook."""

import threading

import pytest

from lab import resource

OURS = {"tortie.calico/managed-by": "calico_peering"}
ROUTER = {"router_id": "192.0.2.1", "as": 65001}
REFLECTOR_LABEL = {"i-am-a-route-reflector": "true"}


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


def test_two_groups_with_one_reflector_id_share_its_peer(plan):
    result = plan(grouped("cp1", "a"), grouped("rr1", "a"), grouped("rr2", 2), reflectors=True)

    assert specs(result)["rr-to-node"]["nodeSelector"] == "calico-group-id in {'2', 'a'}"


@pytest.mark.parametrize(
    ("others", "options", "wanted"),
    [
        ([grouped("cp1", "a"), grouped("w1", "a", "")], {}, False),
        ([grouped("cp1", "a", ""), grouped("w1", "a")], {}, True),
        ([grouped("cp1", "a"), host("w1")], {}, True),
        ([grouped("cp1", "a"), grouped("w1", "unserved")], {}, True),
        ([grouped("cp1", "a"), host("w1")], {"catch_all": False}, False),
    ],
)
def test_no_node_is_left_without_a_reflector(plan, others, options, wanted):
    assert ("peer-to-rrs" in specs(plan(*others, grouped("rr1", "a"), reflectors=True, **options))) is wanted


@pytest.mark.parametrize(
    ("hosts", "words"),
    [
        ([grouped("rr1", "a'b", selected=False)], ["'rr1'", "calico_group_id", "label value"]),
        ([grouped("rr1", "a", 'x" || all()')], ["calico_rr_id"]),
        ([grouped("rr1", ["a"])], ["calico_group_id", "a list"]),
        ([grouped("rr1", "a", cluster_id="one")], ["routeReflectorClusterID"]),
        ([routed("w1", {"as": 1})], ["peers[0]", "router_id"]),
        ([routed("w1", ROUTER, "192.0.2.2")], ["peers[1]"]),
        ([routed("w1", ROUTER | {"scope": "Global"})], ["scope", "'Global'"]),
        ([routed("w1", ROUTER | {"as": 1.1})], ["asNumber"]),
        ([routed("w1", ROUTER, ROUTER | {"as": 65002})], ["w1-192.0.2.1", "its own name"]),
        ([host("w1", peer_with_router=True, peers=ROUTER)], ["peers", "must be a list"]),
        ([host("w1", peer_with_router="maybe")], ["peer_with_router", "true or false"]),
        ([host("w1"), host("w2", node="w1")], ["both Node 'w1'"]),
        ([], ["no cluster host"]),
    ],
)
def test_a_bad_inventory_is_refused_by_name(plan, hosts, words):
    plan(*hosts, reflectors=True).failure("invalid_argument", *words)


def test_what_stock_ignores_in_silence_gets_a_warning(plan):
    peers = (ROUTER | {"scope": "global"}, ROUTER | {"filter": ["f1"]})

    result = plan(routed("cp1"), routed("w1", *peers, local_as=65010), host("rr1", reflector=True))

    assert list(specs(result)) == ["w1-192.0.2.1", "default"]
    for words in ("local_as is ignored", "Did you mean 'filters'", "'global-192.0.2.1' is ignored"):
        assert words in "\n".join(result["warnings"])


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


@pytest.mark.parametrize(
    ("hosts", "pending"),
    [
        ([routed("cp1")], ["there is no BGPPeer to take its place"]),
        ([routed("cp1", ROUTER), routed("w1", ROUTER, selected=False)], ["BGPPeer w1-192.0.2.1 does not exist"]),
        ([host("cp1"), host("rr9", reflector=True, selected=False)], ["reflector rr9 has no Node"]),
        ([routed("cp1", ROUTER), routed("not-joined", ROUTER, selected=False)], []),
    ],
)
def test_the_mesh_goes_off_only_when_nothing_is_pending(plan, hosts, pending):
    result = plan(*hosts, reflectors=hosts[-1].get("reflector"))

    assert ("default" in specs(result)) == (not pending)
    assert result["pending"] == pending


@pytest.mark.parametrize(
    ("first", "reflectors", "peered", "pending"),
    [
        (host("cp1"), True, {"node": "cp1"}, ["the inventory has no reflector, though peer_with_calico_rr is set"]),
        (routed("cp1"), False, {"node": "cp1"}, ["there is no BGPPeer to take its place"]),
        (routed("cp1"), True, {"node": "cp1"}, ["there is no BGPPeer to take its place"]),
        (routed("cp1"), True, {}, []),
    ],
)
def test_an_unrelated_peer_does_not_replace_the_mesh(plan, etcd, first, reflectors, peered, pending):
    etcd.put(resource("BGPPeer", "by-hand", {"peerIP": "192.0.2.1", "asNumber": 65001, **peered}))

    result = plan(first, host("w1"), reflectors=reflectors)

    assert ("default" in specs(result)) == (not pending)
    assert result["pending"] == pending


@pytest.mark.parametrize(("first", "reflectors"), [(host("cp1"), True), (routed("cp1"), False)])
def test_the_last_peers_are_not_pruned_while_the_mesh_is_off(plan, etcd, first, reflectors):
    etcd.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False}))
    etcd.put(resource("BGPPeer", "old", {"nodeSelector": "all()", "peerSelector": "all()"}, annotations=OURS))

    result = plan(first, host("w1"), reflectors=reflectors, prune=True)

    assert specs(result, "removals") == {}
    assert "Nothing is pruned (old)" in result["warnings"][0]


def test_a_selected_reflector_brings_the_missing_group_labels_and_moves_no_node(plan, etcd):
    etcd.edit_raw("Node", "w1", lambda node: node["metadata"].setdefault("labels", {}).update({"calico-group-id": "b"}))
    others = [grouped(name, "a", selected=False) for name in ("cp1", "w1", "not-joined")]

    with_reflector = plan(*others, grouped("rr1", "a"), reflectors=True)
    without = plan(*others, grouped("rr1", "a", selected=False), reflectors=True)

    assert list(specs(with_reflector)) == ["cp1", "rr1", "rr-to-node", "rr-mesh"]
    assert list(specs(without)) == ["rr-to-node", "rr-mesh"]


def test_a_write_that_cuts_a_node_off_gets_a_warning(plan):
    peered = [routed(name, ROUTER) for name in ("cp1", "rr1", "rr2")]

    assert "No BGP session can come up on w1" in plan(*peered, routed("w1")).ok()["warnings"][0]
    assert not plan(*peered, routed("w1", ROUTER)).ok().get("warnings")


def test_pruning_waits_for_what_replaces_a_peer(plan, etcd):
    etcd.put(resource("BGPPeer", "w1-old", {"node": "w1", "peerIP": "192.0.2.1", "asNumber": 1}, annotations=OURS))

    waiting = plan(routed("cp1"), routed("w1", ROUTER, selected=False), prune=True, steps=["peerings", "prune"])
    ready = plan(routed("cp1"), routed("w1", ROUTER), prune=True)

    assert (specs(waiting, "removals"), waiting["obsolete"]) == ({}, ["w1-old"])
    assert "Nothing is pruned (w1-old)" in waiting["warnings"][0]
    assert list(specs(ready, "removals")) == ["w1-old"]


def test_on_the_way_back_the_mesh_comes_on_before_pruning(plan, etcd):
    etcd.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False}))
    etcd.put(resource("BGPPeer", "rr-mesh", {"nodeSelector": "all()", "peerSelector": "all()"}, annotations=OURS))
    etcd.add_node("rr1", labels=REFLECTOR_LABEL, routeReflectorClusterID="1.0.0.1")

    alone = plan(host("cp1"), host("rr1"), mesh=True, prune=True, steps=["prune"])
    result = plan(host("cp1"), host("rr1"), mesh=True, prune=True)

    assert specs(alone, "removals") == {}
    assert specs(result) == {"default": {"nodeToNodeMeshEnabled": True}}
    assert list(specs(result, "removals")) == ["rr-mesh"]
    assert "Node rr1 is no reflector in the inventory" in result["warnings"][0]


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
