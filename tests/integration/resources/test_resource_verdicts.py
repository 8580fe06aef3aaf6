"""calico_resource against the table of calicoctl's verdicts. This needs no calicoctl."""

import re

import pytest

from differential import verdicts
from differential.cases import all_cases
from differential.compare import assert_we_follow_the_table
from lab import crds

TABLE = verdicts.read()
# calicoctl refuses each of these whatever its value.
UNUSABLE = {"FelixConfiguration.bpfExportBufferSizeMB", "IPPool.ipip", "IPPool.nat-outgoing"}
WRONG_DIRECTION = re.compile(r"Policy\.(ingress\.destination\.services|egress\.source\.services|egress\.http)\.")


@pytest.mark.parametrize("release", verdicts.RELEASES)
def test_in_etcd_we_refuse_and_store_what_calicoctl_does(etcd, release):
    assert_we_follow_the_table(etcd, release, all_cases())


@pytest.mark.parametrize("release", verdicts.RELEASES)
def test_on_kubernetes_we_refuse_and_store_what_calicoctl_does(kube_with, release):
    """The API server is slow, so of the cases that fare alike everywhere, this takes an eighth."""

    def is_telling(case):
        refusals = {verdict == verdicts.REFUSED for verdict in TABLE[case.id].values()}
        return case.differs or len(refusals) > 1 or case.id[-1] in "01"

    assert_we_follow_the_table(kube_with(release), release, list(filter(is_telling, all_cases())))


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
    assert {".".join(path.split(".")[:2]) for path in fields if not WRONG_DIRECTION.search(path)} <= UNUSABLE
