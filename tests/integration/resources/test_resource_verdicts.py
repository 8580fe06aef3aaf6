"""calico_resource against the table of calicoctl's verdicts. This needs no calicoctl."""

import pytest

from differential import ours, verdicts
from differential.cases import all_cases
from differential.deliberate import DIFFERENCES, explain
from differential.rounds import rounds_of
from lab import crds

TABLE = verdicts.read()
# calicoctl refuses each of these whatever its value.
UNUSABLE = {"FelixConfiguration.bpfExportBufferSizeMB", "IPPool.ipip", "IPPool.nat-outgoing"}


@pytest.mark.parametrize("target", verdicts.TARGETS)
def test_we_refuse_and_store_what_calicoctl_does(request, kube_with, target):
    release, datastore = target.split()
    store = request.getfixturevalue("etcd") if datastore == "etcdv3" else kube_with(release)
    faults, seen = [], set()
    for one in rounds_of(all_cases()):
        one.prepare(store, release)
        complaints = ours.write(store, one.cases)
        for case in one.cases:
            verdict = verdicts.REFUSED if case in complaints else verdicts.of_accepted(store, case)
            if verdict == TABLE[case.id][target]:
                continue
            if difference := explain(case, target, verdict, TABLE[case.id]):
                seen.add(difference)
            else:
                faults += [
                    case.text,
                    f"  calicoctl: {TABLE[case.id][target]}",
                    f"  we: {complaints.get(case, verdict)}",
                ]
    assert not faults, "\n".join(faults)
    assert seen == {name for name, difference in DIFFERENCES.items() if target in difference.targets}


def test_the_table_has_a_verdict_on_every_case_and_no_other():
    assert list(TABLE) == [case.id for case in all_cases()], "record it again: see docs/resources.md"
    assert [case_id for case_id, row in TABLE.items() if verdicts.UNKNOWN in row.values()] == []


def paths_in_schema(schema, path):
    schema = schema.get("items", schema)
    below = [paths_in_schema(member, f"{path}.{name}") for name, member in schema.get("properties", {}).items()]
    return set().union(*below) or {path}


def paths_in_value(value, path):
    if isinstance(value, list):
        return {path}.union(*(paths_in_value(item, path) for item in value))
    members = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(paths_in_value(member, f"{path}.{name}") for name, member in members))


@pytest.mark.parametrize("release", verdicts.RELEASES)
def test_every_field_of_the_crds_is_in_an_object_that_both_accept(release):
    kinds = {case.kind for case in all_cases()} - {"Node"}
    fields = set()
    for crd in crds.definitions(release):
        if (kind := crd["spec"]["names"]["kind"]) in kinds:
            schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
            fields |= paths_in_schema(schema["properties"]["spec"], kind)
    assert len(fields) > 250

    for case in all_cases():
        if not case.differs and TABLE[case.id][f"{release} kubernetes"] != verdicts.REFUSED:
            fields -= paths_in_value(case.document["spec"], case.kind)
    assert {".".join(path.split(".")[:2]) for path in fields} <= UNUSABLE
