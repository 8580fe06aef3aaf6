"""What calico_topology_info assumes, lists and draws, and what it costs in a large cluster."""

import json

import pytest
import yaml

from lab import closed_url, resource, run_module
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
from lab.etcd_store import key
from lab.gateway import encode
from lab.tools import find_tool

PROMOTION = resource("Node", "n1", {"bgp": {"routeReflectorClusterID": "1.0.0.1"}}, labels={REFLECTOR: "true"})


@pytest.fixture
def mesh(store):
    for number in (1, 2, 3):
        store.add_node(f"n{number}", ipv4=f"192.0.2.{number}/24")
    return store


def test_a_definition_is_assumed_and_never_written(mesh):
    before = mesh.versions()
    assert codes(mesh.run("calico_topology_info", definition=PROMOTION).ok()) == ["isolated_node"]

    text = "\ufeff" + yaml.safe_dump_all([PROMOTION, TO_REFLECTORS, MESH_OFF]).replace("\n", "\r\n")
    result = mesh.run("calico_topology_info", definition=text, nodes="n1").ok(changed=False)
    common = {"node": "n1", "as_number": 64512, "type": "node", "route_reflector_client": True}
    common |= {"port": 179, "local_as_number": 64512, "passive": False}
    assert result["sessions"] == [{**common, "address": f"192.0.2.{n}", "peer_node": f"n{n}"} for n in (2, 3)]
    assert (result["summary"]["mesh"], result["summary"]["route_reflectors"]) == (False, ["n1"])
    assert mesh.versions() == before


def test_objects_can_be_assumed_absent(mesh):
    mesh.put(TO_REFLECTORS)
    assert codes(mesh.run("calico_topology_info", definition=PROMOTION).ok()) == []
    assert codes(mesh.run("calico_topology_info", definition=PROMOTION, absent=[TO_REFLECTORS]).ok()) == [
        "isolated_node"
    ]


def test_no_sessions_are_listed_unasked(mesh):
    result = mesh.run("calico_topology_info").ok()
    assert (result["sessions"], result["summary"]["sessions"]) == ([], 6)


def test_what_could_not_be_written_is_refused(mesh):
    mesh.run("calico_topology_info", nodes=["N1"]).failure("not_found", "did you mean 'n1'")
    typo = resource("Node", "n1.example.org", labels={"rack": "a"})
    mesh.run("calico_topology_info", definition=typo).failure("not_found", "n1.example.org", "'n1'")
    shadowed = resource("Node", "n1", labels={"kubernetes.io/os": "plan9"})
    mesh.run("calico_topology_info", definition=shadowed).failure("invalid_argument", "shadowed")


def test_a_bad_definition_is_refused_before_connecting(etcd):
    dead = etcd.connection_via(closed_url())
    run_module("calico_topology_info", **dead, definition=peer("p", peerIP="x")).failure("invalid_argument", "peerIP")
    run_module("calico_topology_info", **dead, timeout=1).failure("connect")


def test_a_workers_rights_are_a_failure_and_not_an_empty_cluster(kube):
    run_module("calico_topology_info", **kube.connection_as("worker")).failure("forbidden")


COUNT = 5000


def large_node(number, labels=(), **bgp):
    address = f"198.18.{number // 250}.{number % 250 + 1}/15"
    return node(f"n{number}", 0, {"kubernetes.io/hostname": f"n{number}", **dict(labels)}, ipv4Address=address, **bgp)


def large_reflector(number, cluster_id="1.0.0.1", labels=()):
    return large_node(number, {REFLECTOR: "true", **dict(labels)}, routeReflectorClusterID=cluster_id)


def in_mesh():
    return [large_node(n) for n in range(COUNT)], COUNT * (COUNT - 1)


def behind_reflectors():
    nodes = [large_reflector(n) if n < 3 else large_node(n) for n in range(COUNT)]
    return [*nodes, TO_REFLECTORS, BETWEEN_REFLECTORS, MESH_OFF], (COUNT - 3) * 6 + 6


def in_racks():
    nodes = [large_reflector(n, f"1.0.0.{n % 100}", {"calico-rr-id": f"r{n % 100}"}) for n in range(200)]
    nodes += [large_node(n, {"calico-group-id": f"r{n % 100}"}) for n in range(200, COUNT)]
    peers = [group_peering(f"r{rack}") for rack in range(100)]
    return [*nodes, *peers, BETWEEN_REFLECTORS, MESH_OFF], (COUNT - 200) * 4 + 200 * 199


def with_a_router_each():
    nodes = [large_node(n, asNumber=100_000 + n) for n in range(COUNT)]
    local = [
        {"node": f"n{n}"} if n % 2 else {"nodeSelector": f"kubernetes.io/hostname == 'n{n}'"} for n in range(COUNT)
    ]
    peers = [peer(f"p{n}", peerIP=f"198.19.{n // 250}.{n % 250 + 1}", asNumber=65500, **local[n]) for n in range(COUNT)]
    return [*nodes, *peers, MESH_OFF], COUNT


def put_all(etcd, resources):
    pairs = [(key(item["kind"], item["metadata"]["name"]), json.dumps(item)) for item in resources]
    puts = [{"request_put": {"key": encode(where), "value": encode(value)}} for where, value in pairs]
    for start in range(0, len(puts), 100):
        etcd.gateway.call("kv/txn", {"success": puts[start : start + 100]})


@pytest.mark.parametrize("design", [in_mesh, behind_reflectors, in_racks, with_a_router_each])
def test_five_thousand_nodes_fit_in_128_mb_and_a_small_diagram(etcd, tmp_path, design):
    resources, sessions = design()
    put_all(etcd, resources)
    measure = [find_tool("time"), "--format=%M", f"--output={tmp_path / 'peak'}"]
    result = etcd.run("calico_topology_info", nodes=["n0"], expectation=True, prefix=measure, timeout=120).ok()
    assert (result["findings"], result["summary"]["sessions"]) == ([], sessions)
    assert int((tmp_path / "peak").read_text()) * 1024 < 128_000_000
    assert len(result["diagram"].splitlines()) < (12 * 6 if design is with_a_router_each else 12)
    assert len(result["expectation"]) < 80 * COUNT


def test_a_large_cluster_gets_one_short_finding_and_no_list_of_every_session(etcd):
    put_all(etcd, in_mesh()[0][:1000])
    found = finding(etcd.run("calico_topology_info", definition=MESH_OFF).ok(), "isolated_node")
    assert len(found["nodes"]) == 1000
    assert "and 995 more" in found["msg"]
    etcd.run("calico_topology_info", nodes=found["nodes"]).failure("invalid_argument", "name fewer nodes")
