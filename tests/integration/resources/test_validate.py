"""calico_validate, which has no datastore."""

import re

import pytest
import yaml

from differential import verdicts
from differential.cases import all_cases
from differential.rounds import TIERS
from lab import ROOT, resource, run_module, run_playbook
from lab.modules import carried


def validate(**options):
    return run_module("calico_validate", **options)


def test_each_problem_has_its_file_object_and_field():
    files = {
        "a.yaml": "{kind: np, metadata: {name: x, namespace: web}, spec: {ingress: [{action: Log}, {action: Drop}]}}",
        "b.yaml": "kind: [",
        "c.yaml": "{kind: hep, metadata: {name: z}, spec: {interfaceName: eth0}}",
    }
    result = validate(src=carried(files)).failure("invalid_argument", "3 problems", "a.yaml: NetworkPolicy web/x")
    assert [[each[key] for key in ("file", "kind", "namespace", "name", "field")] for each in result["problems"]] == [
        ["a.yaml", "NetworkPolicy", "web", "x", "spec.ingress[1].action"],
        ["b.yaml", "", "", "", ""],
        ["c.yaml", "HostEndpoint", "", "z", "spec.node"],
    ]


def test_the_step_for_ci_passes_sound_files_and_fails_others(tmp_path):
    section = (ROOT / "docs/git.md").read_text().partition("## Check the files in CI")[2]
    (step,) = re.findall(r"```yaml\n(.*?)```", section, re.S)
    plays = yaml.safe_load(step.replace("tortie.calico.", "").replace("src: calico", f"src: {tmp_path}"))
    (tmp_path / "tier.yaml").write_text(yaml.safe_dump(resource("Tier", "edge")))
    assert run_playbook(plays).ok().tasks[0].result["checked"] == 1

    (tmp_path / "web.yaml").write_text(yaml.safe_dump(resource("GlobalNetworkPolicy", "web", {"tier": "edge"})))
    (task,) = run_playbook(plays).tasks
    assert task.status == "failed"
    assert "web.yaml: GlobalNetworkPolicy web: metadata.name: 'web' must be edge.NAME" in task.result["msg"]


def test_a_folder_without_objects_is_no_success():
    validate(src=[]).failure("invalid_argument", "holds no object")


def test_the_version_is_checked():
    tier = resource("Tier", "edge")
    assert validate(definition=tier, calico_version="3.29").ok(changed=False)["calico_version"] == "v3.29"
    validate(definition=tier, calico_version="v3.28.5").failure("invalid_argument", "came with Calico v3.29")
    assert "not known" in validate(definition=tier, calico_version="v3.99.0").ok().warnings
    for wrong in ("latest", "v3.26.1", "v4.0.0", 3.30):
        validate(definition=tier, calico_version=wrong).failure("invalid_argument", "calico_version")


@pytest.mark.parametrize("release", verdicts.RELEASES)
def test_it_refuses_what_calicoctl_refuses_on_kubernetes(release):
    """All but the cases that only a cluster can decide, and that disturb each other."""

    def stands_alone(case):
        return case.id in case.name and case.kind != "IPPool" and not (case.circumstances or case.differs)

    def needs_cluster(case):
        spec = case.document["spec"] if isinstance(case.document["spec"], dict) else {}
        missing = case.namespace not in ("", "default", "web") or spec.get("tier") not in (None, "", *TIERS)
        # The API server limits the name that a policy is stored by.
        return missing or "filters" in spec or len(case.name) > 245

    table = verdicts.read()
    cases = [case for case in all_cases() if stands_alone(case) and not needs_cluster(case) and not case.is_patch]
    assert len(cases) > 2000
    for start in range(0, len(cases), 500):
        some = cases[start : start + 500]
        result = validate(definition=[case.document for case in some], calico_version=release, state="replaced")
        named = {problem["name"] for problem in result["problems"]}
        refused = [case for case in some if table[case.id][f"{release} kubernetes"] == verdicts.REFUSED]
        assert [case.text for case in some if (case.name in named) != (case in refused)] == []
