"""calico_topology_info against confd's own fixtures, and against a model that looks at every pair of nodes."""

import json
import os
from collections import Counter

import pytest

from lab.bgp import Snapshot, facts, recorded, trials
from lab.bgp.designs import codes
from lab.bgp.spread import Spread
from lab.bgp.topologies import random_cluster

FIELDS = ("node", "address", "as_number", "type", "route_reflector_client")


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


def modelled_gaps(snapshot):
    return facts.gaps((family, *pair) for family in (4, 6) for pair in Spread(snapshot, family).missing_routes())


@pytest.mark.parametrize("case", recorded.cases(), ids=lambda case: case.name)
def test_what_confd_and_bird_did_is_predicted(etcd, case):
    for version in case.releases:
        resources = case.resources(version)
        trials.load(etcd, resources)
        result = etcd.run("calico_topology_info", nodes=list(case.nodes)).ok(changed=False)
        assert facts.predicted(result) == facts.rendered_by_lab(Snapshot(resources)) == case.sessions, version
        assert case.gaps in (None, facts.predicted_gaps(result)), version
        assert ("filtered_routes" in codes(result, "error")) == (case.name.startswith("filter-") and bool(case.gaps))


def named_by(result, code, family):
    found = [item for item in result["findings"] if item["code"] == code]
    return {name for item in found if family in item["families"] for name in item["nodes"]}


def test_random_clusters_match_the_naive_model(etcd):
    seen = Counter()
    for seed in range(int(os.environ.get("TORTIE_TOPOLOGY_SEEDS", "400"))):
        *resources, release = random_cluster(seed, ("v3.31.5", "v3.32.1")[seed % 2])
        snapshot = Snapshot([*resources, release])
        expected = modelled(snapshot, snapshot.nodes)
        if snapshot.ambiguous:
            continue
        # A Node without an address can't be assumed.
        bare = [item for item in resources if item["kind"] == "Node" and not item["spec"]]
        etcd.reset()
        for item in (release, *bare):
            etcd.put(item)
        assumed = [item for item in resources if item not in bare]
        result = etcd.run("calico_topology_info", definition=assumed, nodes=list(snapshot.nodes)).ok()
        assert facts.predicted(result) == facts.rendered_by_lab(snapshot), seed
        assert result["summary"]["sessions"] == len(expected), seed
        assert facts.predicted_gaps(result) == modelled_gaps(snapshot), seed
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
