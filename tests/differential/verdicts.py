"""verdicts.tsv: what each calicoctl did with each case, on each datastore.

A verdict is `refused`, or the JSON merge patch that turns the input into what was stored. `=` repeats the verdict to
its left.
"""

from pathlib import Path
from typing import Any

from lab import Store
from lab.client import Json

from .cases import Case, all_cases, compact

RELEASES = ("v3.31.5", "v3.32.1")
TARGETS = [f"{release} {datastore}" for release in RELEASES for datastore in ("etcdv3", "kubernetes")]
REFUSED = "refused"
UNKNOWN = "?"

_TABLE = Path(__file__).with_name("verdicts.tsv")
_LONGEST_INPUT = 160


def content(document: Json) -> Json:
    """All but what differs from one write to the next."""
    metadata = {key: value for key in ("labels", "annotations") if (value := document["metadata"].get(key))}
    return {**metadata, "spec": document.get("spec")}


def _delta(given: Any, stored: Any) -> Any:
    if not isinstance(given, dict) or not isinstance(stored, dict):
        return stored
    keys = [key for key in {*given, *stored} if compact(given.get(key)) != compact(stored.get(key))]
    return {key: _delta(given.get(key), stored.get(key)) for key in keys}


def find(store: Store, case: Case) -> tuple[str, Json]:
    """The name that it is stored by, and the object."""
    for name in case.stored_names:
        if stored := store.get(case.kind, name, case.namespace):
            return name, stored
    raise AssertionError(f"accepted, but not stored: {case.text}")


def of_accepted(store: Store, case: Case) -> str:
    name, stored = find(store, case)
    delta = _delta(content(case.document), content(stored))
    if name != case.name:
        delta["name"] = name
    # What etcd holds of each policy, and is too long to repeat.
    recorded = compact({"projectcalico.org/metadata": compact({"name": case.name})})[1:-1]
    return compact(delta).replace(recorded, '"recorded":true').replace(case.own_name, "<own>")


def read() -> dict[str, dict[str, str]]:
    """By the case's ID, and then by target."""
    table = {}
    for line in _TABLE.read_text().splitlines()[1:]:
        case_id, _, *cells = line.split("\t")
        for place, cell in enumerate(cells):
            cells[place] = cells[place - 1] if cell == "=" else cell
        table[case_id] = dict(zip(TARGETS, cells, strict=True))
    return table


def record(target: str, verdicts: dict[Case, str]) -> None:
    table = read()
    lines = [["id", "input", *TARGETS]]
    for case in all_cases():
        row = table.get(case.id, {}) | ({target: verdicts[case]} if case in verdicts else {})
        cells = [row.get(column, UNKNOWN) for column in TARGETS]
        cells = ["=" if place and cell == cells[place - 1] else cell for place, cell in enumerate(cells)]
        lines.append([case.id, case.text[:_LONGEST_INPUT], *cells])
    _TABLE.write_text("".join("\t".join(line) + "\n" for line in lines))
