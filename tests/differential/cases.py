"""The objects to compare on: each value of inputs/*.yml alone, and seeded random combinations of them.

A file there is named after its kind, or after several with `+` between them, and holds groups:

    fields   Paths, separated by spaces. `a[].b` is b in a list of one; `.` merges the value in.
    under    Where those paths start, `spec` by default. Several are separated by spaces; `.` is the whole object.
    with     What stands beside the field.
    usual    Values that some release accepts.
    odd      Values at or past an edge. `<9 x a>` in a text is nine a's.
    name     The object's name, where that matters. `<own>` in it is a name that no other case has.
    kinds    Those of the file's kinds that the group is for, where it is not for all.
    stored   What is stored under the same name beforehand.
    pools    The specs of other pools that are stored.
    blocks   The CIDRs of the IPAM blocks that are stored.
    patch    Whether to patch, and not to apply.
    differs  Why we don't do as calicoctl does: a name from deliberate.py.
"""

import copy
import hashlib
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from lab import resource
from lab.client import Json
from lab.kinds import NAMESPACED_KINDS, TIERED_KINDS

SEED = 1
COMBINATIONS_PER_KIND = 50
CIRCUMSTANCES = ("stored", "pools", "blocks", "patch")
# Stands for a network of the case's own, so that many pools can be stored at once.
OWN_NETWORK = "own"


@dataclass(frozen=True, eq=False)
class Case:
    kind: str
    given: Json
    circumstances: Json = field(default_factory=dict)
    differs: str = ""

    @cached_property
    def text(self) -> str:
        return f"{self.kind} {compact(self.given)} {compact(self.circumstances or None)}".removesuffix(" null")

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:8]

    @cached_property
    def document(self) -> Json:
        text = re.sub(r"<(\d+) x (.+?)>", lambda match: match[2] * int(match[1]), json.dumps(self.given))
        document = merged(resource(self.kind, self.own_name), json.loads(text.replace("<own>", self.own_name)))
        if self.kind == "IPPool" and isinstance(spec := document["spec"], dict) and spec.get("cidr") == OWN_NETWORK:
            spec["cidr"] = f"10.{int(self.id[:2], 16)}.{int(self.id[2], 16) * 16}.0/20"
        return document

    @property
    def own_name(self) -> str:
        return f"case-{self.id}"

    @property
    def namespace(self) -> str:
        return (self.document["metadata"].get("namespace") or "default") if self.kind in NAMESPACED_KINDS else ""

    @property
    def name(self) -> str:
        return str(self.document["metadata"]["name"])

    @property
    def stored_names(self) -> list[str]:
        """Those that some release may store it by."""
        return [self.name, f"default.{self.name}"] if self.kind in TIERED_KINDS else [self.name]

    @property
    def is_patch(self) -> bool:
        return self.kind == "Node" or "patch" in self.circumstances


def compact(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def merged(base: Json, more: Json) -> Json:
    """Unlike a merge patch, this keeps nulls, which are input too."""
    result = copy.deepcopy(base)
    for key, value in more.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else copy.deepcopy(value)
    return result


def _steps(path: str) -> list[str]:
    return [step for step in path.split(".") if step]


def _holder(root: Json, steps: list[str]) -> Json:
    for step in steps:
        root = root.setdefault(step[:-2], [{}])[0] if step.endswith("[]") else root.setdefault(step, {})
    return root


def _place(given: Json, group: Json, under: str, path: str, value: Any) -> None:
    start = _holder(given, _steps(under))
    start |= merged(group.get("with", {}), start)
    if path == ".":
        start |= merged(start, value)
    else:
        *steps, last = _steps(path)
        _holder(start, steps)[last.removesuffix("[]")] = copy.deepcopy([value] if last.endswith("[]") else value)
    if "name" in group:
        given.setdefault("metadata", {})["name"] = group["name"]


def _slots(group: Json) -> list[tuple[Json, str, str]]:
    return [(group, under, path) for under in group.get("under", "spec").split() for path in group["fields"].split()]


def _single(kind: str, group: Json) -> Iterator[Case]:
    circumstances = {key: group[key] for key in CIRCUMSTANCES if key in group}
    for slot in _slots(group):
        for value in group.get("usual", []) + group.get("odd", []):
            given: Json = {}
            _place(given, *slot, value)
            yield Case(kind, given, circumstances, group.get("differs", ""))


def _combined(kind: str, groups: list[Json]) -> Iterator[Case]:
    chance = random.Random(f"{SEED} {kind}")
    plain = [group for group in groups if "usual" in group and not group.keys() & {"differs", *CIRCUMSTANCES}]
    slots = [slot for group in plain for slot in _slots(group)]
    for _ in range(COMBINATIONS_PER_KIND):
        given: Json = {}
        *first, last = chance.sample(slots, min(len(slots), chance.randint(2, 6)))
        for slot in first:
            _place(given, *slot, chance.choice(slot[0]["usual"]))
        odd = last[0].get("odd") if chance.random() < 0.25 else None
        _place(given, *last, chance.choice(odd or last[0]["usual"]))
        yield Case(kind, given)


@cache
def all_cases() -> list[Case]:
    cases: dict[str, Case] = {}
    for path in sorted(Path(__file__).with_name("inputs").glob("*.yml")):
        every_group = yaml.safe_load(path.read_text())
        for kind in path.stem.split("+"):
            groups = [group for group in every_group if kind in group.get("kinds", kind).split()]
            singles = [case for group in groups for case in _single(kind, group)]
            for case in [*singles, *_combined(kind, groups)]:
                assert cases.setdefault(case.id, case).text == case.text
    return list(cases.values())
