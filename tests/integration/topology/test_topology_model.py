"""calico_topology_info against confd's own fixtures, and against a model that looks at every pair of nodes."""

import json
import os
import random
from collections import Counter

from lab import resource
from lab.bgp import Snapshot
from lab.bgp.designs import codes, node, peer, settings
from lab.bgp.spread import Spread

FIELDS = ("node", "address", "as_number", "type", "route_reflector_client")
SELECTORS = ["all()", "has(rr)", "!has(rr)", "rack == 'a'", "rack == 'b'", "rack != 'a'", "rack == 'nowhere'"]
SELECTORS += [f"rack == '{rack}' && {test}has(rr)" for rack in "ab" for test in ("", "!")] + ["rack == 'a' || has(rr)"]


def rows(sessions):
    return sorted(tuple(session[field] for field in FIELDS) for session in sessions)


def modelled(snapshot, names):
    return sorted((name, s.address, s.as_number, s.type, s.client) for name in names for s in snapshot.sessions(name))


def test_every_case_from_confd_matches(store, shared_dir):
    paths = sorted((shared_dir / "calico/peering").glob("*.json"))
    assert paths
    for path in paths:
        case = json.loads(path.read_text())
        store.reset()
        for item in case["resources"]:
            if item["kind"] in ("Node", "BGPPeer", "BGPConfiguration"):
                # Some hold a community as a number, which the CRD refuses and no session depends on.
                item.get("spec", {}).pop("prefixAdvertisements", None)
                store.put(item)
        result = store.run("calico_topology_info", nodes=["kube-master"]).ok(changed=False)
        assert rows(result["sessions"]) == rows(case["sessions"]), path.name
        assert modelled(Snapshot(case["resources"]), ["kube-master"]) == rows(case["sessions"]), path.name


def random_nodes(dice):
    """Several nodes from each of a few moulds, so that classes have more members than the sample takes."""
    nodes = []
    for _ in range(dice.randint(1, 5)):
        labels, bgp = {"rack": dice.choice("ab")}, {}
        if dice.random() < 0.45:
            labels["rr"] = "true"
            bgp["routeReflectorClusterID"] = dice.choice(["1.0.0.1", "1.0.0.1", "1.0.0.2", "1.0.0.3"])
        dual, as_plan = dice.random() < 0.4, dice.choice(["global"] * 7 + ["shared", "shared", "own"])
        for _ in range(dice.choice([1, 1, 2, 4])):
            number = len(nodes) + 1
            if dual:
                bgp["ipv6Address"] = f"2001:db8::{number}/64"
            if as_plan != "global":
                bgp["asNumber"] = 65001 if as_plan == "shared" else 65100 + number
            nodes.append(node(f"n{number}", number, labels, **bgp))
    return nodes


def random_peer(dice, name, nodes):
    some_node = dice.choice(nodes)["metadata"]["name"]
    spec = dice.choice([{}, {"node": some_node}] + [{"nodeSelector": dice.choice(SELECTORS)}] * 4)
    if dice.random() < 0.08:
        spec["reversePeering"] = "Manual"
    if dice.random() < 0.65:
        return peer(name, peerSelector=dice.choice(SELECTORS), **spec)
    if dice.random() < 0.15:
        spec["localASNumber"] = dice.choice([64512, 65001])
    if dice.random() < 0.4:
        ports = ["", "", ":180", ":179", ":0179", ":0264"]
        address = dice.choice(["203.0.113.2", "[2001:db8:f::1]:179", *(f"203.0.113.1{port}" for port in ports)])
        return peer(name, peerIP=address, asNumber=dice.choice([64512, 65500]), **spec)
    bgp = dice.choice(nodes)["spec"]["bgp"]
    address = dice.choice([bgp["ipv4Address"], bgp.get("ipv6Address", bgp["ipv4Address"])]).partition("/")[0]
    address = dice.choice([address, address, address.upper(), address.replace("::", "::0")])
    return peer(name, peerIP=address, asNumber=dice.choice([bgp.get("asNumber", 64512)] * 5 + [65001]), **spec)


def random_cluster(seed):
    dice = random.Random(seed)
    nodes = random_nodes(dice)
    peers = [random_peer(dice, f"p{number}", nodes) for number in range(dice.randint(0, 5))]
    if dice.random() < 0.2:
        selector = dice.choice(SELECTORS)
        names = [item["metadata"]["name"] for item in nodes if dice.random() < 0.8]
        peers += [peer(f"{name}-own", node=name, peerSelector=selector) for name in names]
    ports = {"listenPort": 179} if dice.random() < 0.3 else {}
    own_port = [resource("BGPConfiguration", "node.n1", {"listenPort": 1790})] if dice.random() < 0.15 else []
    return [*nodes, *peers, *own_port, settings(nodeToNodeMeshEnabled=dice.random() < 0.3, **ports)]


def named_by(result, code, family):
    found = [item for item in result["findings"] if item["code"] == code]
    return {name for item in found if family in item["families"] for name in item["nodes"]}


def test_random_clusters_match_the_naive_model(etcd):
    seen = Counter()
    for seed in range(int(os.environ.get("TORTIE_TOPOLOGY_SEEDS", "400"))):
        resources = random_cluster(seed)
        release = resource("ClusterInformation", "default", {"calicoVersion": ("v3.31.5", "v3.32.1")[seed % 2]})
        etcd.put(release)
        snapshot = Snapshot([*resources, release])
        expected = modelled(snapshot, snapshot.nodes)
        if snapshot.ambiguous:
            continue
        result = etcd.run("calico_topology_info", definition=resources, nodes=list(snapshot.nodes)).ok()
        assert rows(result["sessions"]) == expected, seed
        assert result["summary"]["sessions"] == len(expected), seed
        for family in (4, 6):
            spread = Spread(snapshot, family)
            isolated = spread.isolated()
            apart = {name for pair in spread.missing_routes() if not isolated & set(pair) for name in pair}
            assert named_by(result, "partitioned", family) == apart, seed
            if len(spread.nodes) > 1 and any((":" in row[1]) == (family == 6) for row in expected):
                assert named_by(result, "isolated_node", family) == isolated, seed
        seen.update(set(codes(result)) or ["healthy"])
    for outcome in ("healthy", "partitioned", "isolated_node", "as_mismatch", "shared_cluster_id"):
        assert seen[outcome] >= 5, seen
