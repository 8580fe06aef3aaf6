"""calico_resource beside each real calicoctl, on both datastores.

With TORTIE_RECORD_VERDICTS=1, this writes the table that test_resource_verdicts.py checks without calicoctl.
"""

import itertools
import json
import os

import pytest

from differential import ours, theirs, verdicts
from differential.cases import all_cases, merged
from differential.compare import assert_we_follow_the_table
from differential.deliberate import explain
from differential.rounds import rounds_of
from lab import resource


@pytest.fixture(params=["etcdv3", "kubernetes"])
def cluster(request, calicoctl, kube_with):
    if calicoctl.release not in verdicts.RELEASES:
        pytest.skip(f"the table has no verdicts of calicoctl {calicoctl.release}")
    return request.getfixturevalue("etcd") if request.param == "etcdv3" else kube_with(calicoctl.release)


def test_the_table_holds_what_calicoctl_does(calicoctl, cluster):
    target = f"{calicoctl.release} {cluster.type}"
    found = dict.fromkeys(all_cases(), verdicts.REFUSED)
    for one in rounds_of(all_cases()):
        one.prepare(cluster, calicoctl.release)
        found |= {case: verdicts.of_accepted(cluster, case) for case in theirs.write(calicoctl, cluster, one.cases)}

    if os.environ.get("TORTIE_RECORD_VERDICTS"):
        verdicts.record(target, found)
    table = verdicts.read()
    assert {case.text: verdict for case, verdict in found.items() if table[case.id][target] != verdict} == {}


def test_we_give_every_verdict_of_the_table(calicoctl, cluster):
    assert_we_follow_the_table(cluster, calicoctl.release, all_cases())


def test_neither_can_tell_the_others_objects_from_its_own(calicoctl, cluster):
    target, table = f"{calicoctl.release} {cluster.type}", verdicts.read()
    accepted = [case for case in all_cases() if table[case.id][target] != verdicts.REFUSED and not case.differs]
    accepted = [case for case in accepted if not explain(case, target, verdicts.REFUSED, table[case.id])]
    assert len(accepted) >= 300
    for one in rounds_of(accepted):
        one.prepare(cluster, calicoctl.release)
        assert set(theirs.write(calicoctl, cluster, one.cases)) == set(one.cases)
        from_them = theirs.export(calicoctl, cluster, one.cases)
        ours.assert_no_change(cluster, one.cases)
        versions = cluster.versions()
        cluster.run("calico_resource", definition=list(from_them.values()), on_harm="ignore").ok(changed=False)
        assert cluster.versions() == versions

        one.prepare(cluster, calicoctl.release)
        assert ours.write(cluster, one.cases) == {}
        from_us = theirs.export(calicoctl, cluster, one.cases)
        for case in one.cases:
            assert verdicts.content(from_us[case]) == verdicts.content(from_them[case]), case.text

        edited = [merged(document, {"metadata": {"labels": {"edited": "yes"}}}) for document in from_us.values()]
        calicoctl.ok(cluster, "replace", "-f", "-", document=edited)
        for case in one.cases:
            assert verdicts.find(cluster, case)[1]["metadata"]["labels"]["edited"] == "yes", case.text


@pytest.mark.parametrize("stored", [None, {"strictAffinity": True, "maxBlocksPerHost": 2}], ids=["new", "stored"])
def test_the_ipam_configuration_is_that_of_ipam_configure(calicoctl, cluster, stored):
    """`calicoctl apply` doesn't take the kind."""

    def we_accept(spec):
        definition = resource("IPAMConfiguration", "default", spec)
        return not cluster.run("calico_resource", definition=definition, on_harm="ignore").get("failed")

    def they_accept(spec):
        flags = {"strictAffinity": "--strictaffinity", "maxBlocksPerHost": "--max-blocks-per-host"}
        words = [f"{flags[field]}={json.dumps(value)}" for field, value in spec.items()]
        return calicoctl.run(cluster, "ipam", "configure", *words).returncode == 0

    def outcome(write, spec):
        cluster.reset()
        cluster.install_calico(calicoctl.release)
        assert not stored or they_accept(stored)
        if not write(spec):
            return None
        in_etcd = cluster.type == "etcdv3" and json.loads(cluster.gateway.get("/calico/ipam/v2/config").value)
        # v3.32 spells out that default.
        return {"kubeVirtVMAddressPersistence": "Enabled"} | (in_etcd or cluster.raw("IPAMConfig", "default")["spec"])

    for strict, blocks in itertools.product((True, False), (None, 0, 4)):
        spec = {"strictAffinity": strict} | ({} if blocks is None else {"maxBlocksPerHost": blocks})
        assert outcome(we_accept, spec) == (shown := outcome(they_accept, spec)), spec
        assert bool(shown) == (strict or not ((stored or {}) | spec).get("maxBlocksPerHost")), spec
        versions = cluster.versions()
        assert not shown or (we_accept(spec) and cluster.versions() == versions), spec
