"""calico_topology_info against Calico's own confd and BIRD. `pytest -s` shows the counts."""

import itertools
import os

import pytest

from lab.bgp import Snapshot, facts, recorded, trials
from lab.bgp.designs import codes
from lab.bgp.topologies import random_cluster

RENDERED = int(os.environ.get("TORTIE_CONFD_SEEDS", "60"))
RUN = RENDERED // 4


@pytest.fixture(params=["etcd", "kube"])
def any_store(request, release):
    if request.param == "etcd":
        return request.getfixturevalue("etcd")
    # Its schemas would prune the fields that a newer release has.
    return request.getfixturevalue("kube_with")("minimal")


def clusters(release, first_seed):
    """Each release has seeds of its own. Those are left out for which confd picks between two BGPPeers by chance."""
    for seed in itertools.count(first_seed + int(release.version.split(".")[1]) * 100_000):
        resources = random_cluster(seed, release.version)
        snapshot = Snapshot(resources)
        facts.rendered_by_lab(snapshot)
        if 3 <= len(snapshot.nodes) <= 8 and not snapshot.ambiguous:
            yield seed, resources, snapshot


def prediction(store):
    return store.run("calico_topology_info", nodes=store.names("Node")).ok(changed=False)


def test_confd_renders_the_predicted_sessions(release, any_store):
    differences, sessions = {}, 0
    first_seed = 0 if any_store.type == "etcdv3" else 20_000
    for seed, resources, snapshot in itertools.islice(clusters(release, first_seed), RENDERED):
        trials.load(any_store, resources)
        real = trials.sessions_from_confd(release, any_store)
        sessions += len(real)
        for source, ours in (
            ("module", facts.predicted(prediction(any_store))),
            ("lab", facts.rendered_by_lab(snapshot)),
        ):
            if ours != real:
                differences[seed, source] = {"only ours": set(ours) - set(real), "only confd": set(real) - set(ours)}
    print(f"\nCOMPARED {release.version} {any_store.type}: {RENDERED} topologies, {sessions} sessions")
    assert sessions > RENDERED
    assert not differences, "\n".join(map(str, differences.items()))


def test_the_kernels_lack_the_predicted_routes(release, etcd):
    designs, expected = {}, {}
    for seed, resources, _ in clusters(release, 40_000):
        trials.load(etcd, resources)
        result = prediction(etcd)
        # The lab has no routers, and the prediction trusts them.
        routers = result["summary"]["outside_routers"]
        # Whether a doubled session lasts is a matter of chance.
        if len(result["sessions"]) >= 6 and not routers and "duplicate_session" not in codes(result):
            designs[seed], expected[seed] = resources, facts.predicted_gaps(result)
        if len(designs) == RUN:
            break
    seen = dict(zip(designs, trials.gaps_from_bird(release, etcd, list(designs.values())), strict=True))
    print(f"\nRAN {release.version}: {RUN} topologies, {sum(map(bool, seen.values()))} of them with missing routes")
    differences = {seed: {"ours": expected[seed], "BIRD": seen[seed]} for seed in seen if seen[seed] != expected[seed]}
    assert not differences, "\n".join(map(str, differences.items()))


def test_the_recorded_cases_are_what_the_programs_do(release, etcd):
    cases = [case for case in recorded.cases() if release.version in case.releases]
    if not cases:
        pytest.skip(f"no case is recorded for {release.version}")
    for case in cases:
        trials.load(etcd, case.resources(release.version))
        assert trials.sessions_from_confd(release, etcd) == case.sessions, case.name
    run = [case for case in cases if case.gaps is not None]
    seen = trials.gaps_from_bird(release, etcd, [case.resources(release.version) for case in run])
    assert {case.name: gaps for case, gaps in zip(run, seen, strict=True)} == {case.name: case.gaps for case in run}
