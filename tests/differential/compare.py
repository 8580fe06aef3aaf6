"""Holds calico_resource to the table of calicoctl's verdicts."""

from lab import Store

from . import ours, verdicts
from .cases import Case
from .deliberate import DIFFERENCES, explain
from .rounds import rounds_of


def assert_we_follow_the_table(store: Store, release: str, cases: list[Case]) -> None:
    """Each deliberate difference must show too, so that the list of them stays true."""
    target, table = f"{release} {store.type}", verdicts.read()
    faults, seen = [], set()
    for one in rounds_of(cases):
        one.prepare(store, release)
        complaints = ours.write(store, one.cases)
        for case in one.cases:
            theirs = table[case.id]
            verdict = verdicts.REFUSED if case in complaints else verdicts.of_accepted(store, case)
            if verdict == theirs[target]:
                continue
            if difference := explain(case, target, verdict, theirs):
                seen.add(difference)
            else:
                faults += [case.text, f"  calicoctl: {theirs[target]}", f"  we: {complaints.get(case, verdict)}"]
    assert not faults, "\n".join(faults)
    listed = {name for name, difference in DIFFERENCES.items() if target in difference.targets}
    assert seen == listed, seen ^ listed
