"""The steps that calico_migration_plan gives, each judged by the lab's own model of BGP."""

from lab import resource
from lab.bgp import Snapshot
from lab.bgp.designs import BETWEEN_REFLECTORS, MESH_OFF, REFLECTOR, TO_REFLECTORS, group_peering, node, peer
from lab.bgp.spread import Spread

GROUPS = {"rr1": "a", "rr2": "b", "w1": "a", "w2": "b"}
FLAT = [TO_REFLECTORS, BETWEEN_REFLECTORS]
GROUPED = [group_peering("a"), group_peering("b"), BETWEEN_REFLECTORS]


def reflector(name, cluster_id):
    labels = {REFLECTOR: "true", "calico-rr-id": GROUPS[name]}
    return resource("Node", name, {"bgp": {"routeReflectorClusterID": cluster_id}}, labels=labels)


REFLECTORS = [reflector("rr1", "1.0.0.1"), reflector("rr2", "1.0.0.2")]


def fill(store):
    for number, (name, group) in enumerate(GROUPS.items(), 1):
        store.add_node(name, ipv4=f"192.0.2.{number}/24", labels={"calico-group-id": group})


def plan(store, **options):
    before = store.versions()
    result = store.run("calico_migration_plan", **options)
    assert store.versions() == before
    return result


def carry_out(store, **options):
    """Plans afresh before each step, as a resumed run does. Returns the steps' names."""
    steps = plan(store, **options).ok(changed=False)["steps"]
    for index, step in enumerate(steps):
        store.run("calico_resource", definition=step["definitions"], state=step["state"]).ok(changed=True)
        assert Spread(Snapshot.of(store), 4).missing_routes() == set(), step["name"]
        assert plan(store, **options).ok()["steps"] == steps[index + 1 :]
    return [step["name"] for step in steps]


def test_there_and_back(store):
    fill(store)
    assert carry_out(store, to="route_reflectors", peerings=FLAT, reflectors=REFLECTORS) == [
        "Write the peerings (BGPPeer peer-to-rrs and BGPPeer rr-mesh)",
        "Make rr1 a route reflector",
        "Make rr2 a route reflector",
        "Turn the mesh off",
    ]
    store.put(peer("tor", peerIP="203.0.113.1", asNumber=65001))
    assert plan(store, to="mesh")["check_first"] is False
    assert carry_out(store, to="mesh") == [
        "Turn the mesh on",
        "Make rr1 an ordinary node",
        "Make rr2 an ordinary node",
        "Remove BGPPeer peer-to-rrs and rr-mesh",
    ]
    assert store.names("BGPPeer") == ["tor"]
    assert not {REFLECTOR, "calico-rr-id"} & store.get("Node", "rr1")["metadata"]["labels"].keys()


def test_groups_are_bridged_while_only_some_reflectors_are_out_of_the_mesh(etcd):
    fill(etcd)
    there = carry_out(etcd, to="route_reflectors", peerings=GROUPED, reflectors=REFLECTORS)
    assert "tortie-migration" in there[1]
    assert there[-2:] == ["Remove BGPPeer tortie-migration", "Turn the mesh off"]
    assert "tortie-migration" in carry_out(etcd, to="mesh")[1]
    assert etcd.names("BGPPeer") == []


def test_an_unsafe_plan_is_refused(etcd):
    fill(etcd)
    result = plan(etcd, to="route_reflectors", reflectors=REFLECTORS[:1])
    result.failure("invalid_argument", "isolated_node", "rr1", "nothing was written")


def test_a_filter_that_only_the_new_peerings_name_counts(etcd):
    fill(etcd)
    etcd.put(resource("IPPool", "pods", {"cidr": "198.18.0.0/16"}))
    etcd.put(resource("BGPFilter", "own-only", {"exportV4": [{"action": "Reject", "source": "RemotePeers"}]}))
    filtered = peer("peer-to-rrs", **TO_REFLECTORS["spec"], filters=["own-only"])
    result = plan(etcd, to="route_reflectors", peerings=[filtered, BETWEEN_REFLECTORS], reflectors=REFLECTORS)
    result.failure("invalid_argument", "Turn the mesh off", "filtered_routes", "BGPFilter own-only")


def test_an_option_for_the_other_direction_is_refused(etcd):
    plan(etcd, to="mesh", reflectors=REFLECTORS).failure("invalid_argument", "reflectors has no meaning")


def test_a_label_of_ones_own_must_go_with_the_cluster_id(etcd):
    fill(etcd)
    etcd.put(node("rr1", 1, {"hub": "yes"}, routeReflectorClusterID="1.0.0.1"))
    etcd.put(peer("spokes", nodeSelector="all()", peerSelector="has(hub)"))
    etcd.put(MESH_OFF)
    plan(etcd, to="mesh").failure("invalid_argument", "duplicate_session", "spokes", "remove_labels")
    assert carry_out(etcd, to="mesh", remove_labels=["hub"]) == ["Turn the mesh on", "Make rr1 an ordinary node"]
