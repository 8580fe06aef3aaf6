"""What calico_resource does with a round of cases."""

import re
from collections.abc import Iterator

from lab import Result, Store

from .cases import Case


def _batches(cases: list[Case]) -> Iterator[tuple[str, list[Case]]]:
    """`calicoctl apply` is our `replaced`, and `calicoctl patch` our `patched`."""
    yield "replaced", [case for case in cases if not case.is_patch]
    yield "patched", [case for case in cases if case.is_patch]


def _run(store: Store, state: str, cases: list[Case]) -> Result:
    documents = [case.document for case in cases]
    return store.run("calico_resource", definition=documents, state=state, on_harm="ignore", verbosity=0)


def _complaints(result: Result, cases: list[Case]) -> dict[Case, str]:
    result.failure(("invalid_argument", "rejected", "not_found"))
    complaints = {}
    for number, case in enumerate(cases, start=1):
        subject = rf"^(?:- )?(?:{case.kind} (?:\S+/)?{re.escape(case.name)}:|Definition {number}\b).*"
        # Compiling a pattern for every case would take longer than the run.
        named = case.name in result["msg"] or f"Definition {number}" in result["msg"]
        if named and (found := re.search(subject, result["msg"], re.MULTILINE)):
            complaints[case] = found[0]
    assert complaints, f"it names no object: {result['msg']}"
    return complaints


def write(store: Store, cases: list[Case]) -> dict[Case, str]:
    """Writes the cases that it accepts, and gives its complaint about each of the others."""
    complaints: dict[Case, str] = {}
    for state, batch in _batches(cases):
        versions = store.versions()
        while (rest := [case for case in batch if case not in complaints]) and (result := _run(store, state, rest)).get(
            "failed"
        ):
            assert store.versions() == versions, f"a refused batch wrote something: {result['msg']}"
            complaints |= _complaints(result, rest)
    return complaints


def assert_no_change(store: Store, cases: list[Case]) -> None:
    versions = store.versions()
    for state, batch in _batches(cases):
        if batch:
            outcomes = _run(store, state, batch).ok()["outcomes"]
            changed = [
                case.text for case, outcome in zip(batch, outcomes, strict=True) if outcome["action"] != "unchanged"
            ]
            assert not changed, changed
    assert store.versions() == versions
