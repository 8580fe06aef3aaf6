"""calico_bgp_info against real BIRD."""

import pytest

from lab import closed_url, run_module, start_module
from lab.bgp.designs import REFLECTOR, TO_REFLECTORS, codes, finding, node, peer
from lab.process import wait_until

# For a wait that must succeed, and for one that must not.
LONG, SHORT = 100, 2


def ask(cluster, name, **options):
    return cluster.store.run("calico_bgp_info", socket_dir=cluster.machines[name].folder, **options)


def ask_bird_alone(cluster, name, **options):
    return run_module("calico_bgp_info", socket_dir=cluster.machines[name].folder, **options)


def expected(cluster, name):
    """As options that need no datastore, so that a short deadline is fair on a busy machine."""
    return {"node": name, "topology": dict(cluster.store.run("calico_topology_info", nodes=[name]).ok())}


def unmet(cluster, name, level, *words, **options):
    result = ask_bird_alone(cluster, name, wait_for=level, timeout=SHORT, **expected(cluster, name), **options)
    return result.failure("timeout", *words).within(SHORT)


def peers_of(result):
    return sorted(
        (item["peer_node"], item["address"], item["type"], item["established"]) for item in result["sessions"]
    )


def test_a_healthy_dual_stack_mesh_has_named_peers_and_no_finding(cluster_on, store):
    cluster = cluster_on(store).boot("a", "b", "c", ipv6=True)
    before = store.versions()

    result = ask(cluster, "b", wait_for="exact", timeout=LONG).ok(changed=False)

    assert result["node"] == "b"
    assert peers_of(result) == [
        ("a", "192.0.2.1", "mesh", True),
        ("a", "2001:db8::1", "mesh", True),
        ("c", "192.0.2.3", "mesh", True),
        ("c", "2001:db8::3", "mesh", True),
    ]
    assert all(item["since"] and item["error"] is None for item in result["sessions"])
    assert (result["findings"], result["graceful_restart"], result.warnings) == ([], False, "")
    assert store.versions() == before

    cluster.machines["b"].daemons[6].stop()
    result = unmet(cluster, "b", "any", "bird6.ctl")
    assert codes(result) == ["bird_unreachable", "missing_session"]
    assert [item["address"] for item in result["sessions"]] == ["192.0.2.1", "192.0.2.3"]


def test_without_a_readable_datastore_it_reports_what_bird_knows(cluster_on, kube):
    cluster = cluster_on(kube).boot("a", "b")
    connections = {"datastore": {}, "403": kube.connection_as("worker"), "connect": kube.connection_via(closed_url())}
    for cause, connection in connections.items():
        result = ask_bird_alone(cluster, "a", wait_for="all", timeout=LONG, **connection).ok().at_once()
        assert peers_of(result) == [(None, "192.0.2.2", "mesh", True)]
        assert "not compared with the expected sessions" in result.warnings
        assert cause in result.warnings
    ask_bird_alone(cluster, "a", wait_for="exact", timeout=SHORT).failure("timeout", "only the datastore")
    assert "Did you mean 'a'" in ask(cluster, "a", node="A").ok().warnings

    given = ask_bird_alone(cluster, "a", wait_for="exact", **expected(cluster, "a"), **kube.connection_as("worker"))
    assert (peers_of(given.ok()), given.warnings) == ([("b", "192.0.2.2", "mesh", True)], "")
    assert ask(cluster, "a", use_datastore=False).ok()["node"] is None
    ask(cluster, "a", **expected(cluster, "b") | {"node": "a"}).failure("invalid_argument", "sessions of 'a'")


def test_one_expectation_serves_every_host_without_the_datastore(cluster):
    cluster.boot("a", "b", "c")
    given = {"expectation": cluster.store.run("calico_topology_info", expectation=True).ok()["expectation"]}
    for name in "abc":
        result = ask_bird_alone(cluster, name, wait_for="exact", max_listed=1, timeout=LONG, **given).ok()
        assert (result["node"], len(result["sessions"]), result.warnings) == (name, 1, "")
        assert result["summary"] == {"sessions": 2, "established": 2, "errors": 0, "warnings": 0}
    assert "there is no Node 'd'" in ask_bird_alone(cluster, "a", node="d", **given).ok().warnings

    grown = cluster.store.run("calico_topology_info", expectation=True, definition=node("d", 9)).ok()
    result = ask_bird_alone(cluster, "a", wait_for="all", timeout=SHORT, expectation=grown["expectation"])
    result.failure("timeout", "lacks the expected session with d (192.0.2.9)")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"expectation": "{}"}, "expectation: true"),
        ({"expectation": "x", "topology": {}}, "both set"),
        ({"max_listed": 0}, "at least 1"),
    ],
)
def test_a_bad_option_is_refused_before_bird_is_asked(tmp_path, options, words):
    run_module("calico_bgp_info", socket_dir=tmp_path, **options).failure("invalid_argument", words)


def test_a_dead_peer_is_named_with_birds_error_and_holds_up_only_all(cluster):
    cluster.boot("a", "b", "c")
    cluster.machines["a"].daemons[4].stop()
    wait_until(lambda: "refused" in str(ask(cluster, "c")["findings"]), "BIRD to try again")

    result = ask(cluster, "c", wait_for="any", timeout=LONG).ok()

    assert codes(result) == ["peer_down"]
    assert finding(result, "peer_down")["nodes"] == ["a"]
    unmet(cluster, "c", "all", "a (192.0.2.1)", "not established")
    for leniency in ({"ignore_peers": ["a"]}, {"ignore_peers": ["192.0.2.1"]}, {"session_types": ["global"]}):
        ask(cluster, "c", wait_for="all", timeout=LONG, **leniency).ok()
    unmet(cluster, "c", "any", "a (192.0.2.1)", ignore_peers=["b"])


def test_a_stuck_confd_shows_as_missing_and_unknown_sessions(cluster):
    cluster.boot("a", "b", "c").machines["a"].follows_datastore = False
    cluster.store.delete("Node", "c")
    result = ask(cluster, "a", wait_for="any", timeout=LONG).ok()
    assert "192.0.2.3" in finding(result, "unknown_peer")["msg"]
    unmet(cluster, "a", "exact", "doesn't ask for")

    cluster.add("d")
    assert finding(unmet(cluster, "a", "all", "lacks the expected session"), "missing_session")["nodes"] == ["d"]

    folder = cluster.machines["a"].folder
    waiting = start_module("calico_bgp_info", socket_dir=folder, wait_for="exact", **cluster.store.connection)
    cluster.machines["a"].follows_datastore = True
    cluster.render()
    assert [item["peer_node"] for item in waiting.result().ok()["sessions"]] == ["b", "d"]


def test_withheld_routes_meet_no_wait_until_the_stale_node_is_repaired(cluster_on, etcd, kube):
    cluster = cluster_on(etcd, kube).boot("a", "b", "old")
    cluster.stall(replaced="old", by="new", rebooted="b")

    result = ask(cluster, "b", kubeconfig=kube.kubeconfigs["admin"]).ok()

    assert result["graceful_restart"] is True
    assert ("a", "Established", "wait") in [
        (item["peer_node"], item["state"], item["protocol_state"]) for item in result["sessions"]
    ]
    assert finding(result, "graceful_restart")["nodes"] == finding(result, "stale_node")["nodes"] == ["old"]
    assert "name: old and unset: [ipv4_address, ipv6_address]" in finding(result, "stale_node")["msg"]
    assert cluster.machines["b"].learnt() == set()
    unmet(cluster, "b", "any", "withholds", "old (192.0.2.3)", ignore_peers=["old"])

    etcd.run("calico_node", name="old", unset=["ipv4_address", "ipv6_address"]).ok(changed=True)
    assert ask(cluster, "b", wait_for="exact", timeout=LONG).ok()["findings"] == []
    cluster.wait_for_routes()


def test_having_no_session_is_enough_only_for_a_cluster_of_one(cluster):
    cluster.boot("a")
    assert ask(cluster, "a", wait_for="exact", timeout=LONG).ok()["sessions"] == []
    ask_bird_alone(cluster, "a", wait_for="any", timeout=SHORT).failure("timeout", "no sessions")

    cluster.store.put(node("a", 1, routeReflectorClusterID="1.0.0.1"))
    cluster.add("b")
    cluster.add("c")
    assert codes(unmet(cluster, "a", "any", "out of the mesh")) == ["isolated_node"]
    ask(cluster, "a", wait_for="exact", ignore_isolation=True, timeout=LONG).ok()

    cluster.store.add_node("a", ipv4=None)
    unmet(cluster, "a", "any", "no BGP address")
    assert "no BGP address" in finding(ask(cluster, "a", node="a").ok(), "isolated_node")["msg"]


def test_a_second_session_to_a_peer_and_an_outside_router(cluster):
    cluster.boot("a", "b")
    cluster.store.put(node("a", 1, {REFLECTOR: "true"}))
    cluster.store.put(TO_REFLECTORS)
    cluster.store.put(peer("tor", peerIP="192.0.2.200:1790", asNumber=65001))
    cluster.render()

    result = ask(cluster, "b", wait_for="exact", ignore_peers=["192.0.2.200"], timeout=LONG).ok()

    assert codes(result) == ["duplicate_session", "peer_down"]
    assert finding(result, "duplicate_session")["nodes"] == ["a"]
    (router,) = [item for item in result["sessions"] if item["type"] == "global"]
    assert (router["address"], router["peer_node"], router["established"]) == ("192.0.2.200", None, False)


@pytest.mark.parametrize("wait_for", [None, "any"])
def test_a_frozen_or_dead_bird_fails_within_the_deadline(cluster, wait_for):
    bird = cluster.boot("a").machines["a"].daemons[4]
    bird.freeze()
    ask(cluster, "a", wait_for=wait_for, timeout=SHORT).failure("timeout", "bird.ctl", "no complete").within(SHORT)
    bird.stop()
    ask(cluster, "a", wait_for=wait_for, timeout=SHORT).failure("connect", "nothing listens").within(SHORT)


def test_a_folder_without_sockets_is_named(tmp_path):
    run_module("calico_bgp_info", socket_dir=tmp_path).failure("connect", str(tmp_path), "socket_dir").at_once()
