"""docs/resources.md: its examples run, and its tables are true."""

import re

import yaml

from differential import verdicts
from differential.cases import all_cases
from differential.deliberate import DIFFERENCES
from lab import ROOT, run_playbook

PAGE = (ROOT / "docs/resources.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def test_the_examples_do_what_the_page_says(etcd):
    tasks = yaml.safe_load("".join(blocks("yaml")).replace("tortie.calico.", ""))

    run = run_playbook(
        [{"hosts": "localhost", "gather_facts": False, "environment": etcd.calicoctl_env, "tasks": tasks}]
    )

    assert [task.status for task in run.tasks] == ["changed", "changed", "failed"], run.output
    assert [run.tasks[-1].result["msg"] + "\n"] == blocks("text")
    assert etcd.names("BGPPeer") == ["rack-a"]
    peer = {"nodeSelector": "rack == 'a'", "peerIP": "192.0.2.1", "asNumber": 65002, "filters": ["no-default-route"]}
    assert etcd.get("BGPPeer", "rack-a")["spec"] == peer


def test_it_lists_the_differences_that_the_comparison_allows():
    stricter, looser = re.findall(r"^\| Difference .*?\n\n", PAGE, re.S | re.M)
    for table, we_refuse in ((stricter, True), (looser, False)):
        listed = re.findall(r"^\| (.*?) \|", table, re.M)[1:]
        assert listed == [name for name, difference in DIFFERENCES.items() if difference.we_refuse == we_refuse]


def test_its_figures_are_those_of_the_table():
    rows = verdicts.read().values()
    for target in verdicts.TARGETS:
        refused = sum(row[target] == verdicts.REFUSED for row in rows)
        assert f"| {target.replace(' ', ' | ')} | {len(rows):,} | {len(rows) - refused:,} | {refused:,} |" in PAGE
    of_policy = [case for case in all_cases() if re.search("Policy|Tier|Set|Endpoint|Controllers", case.kind)]
    assert f"{len(of_policy):,} of the\nobjects are policies" in PAGE
