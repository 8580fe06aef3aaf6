"""Holds the modules' answers for a case to the kernel's."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..client import Json
from ..modules import Result
from ..store import Store
from .cases import Case
from .kernel import through_felix
from .layout import DISCOVERY, HOSTS, Flow

# For the state before the batch and after each write, whether each flow works.
Observed = list[list[bool]]


def load(store: Store, case: Case) -> None:
    store.reset()
    store.install_calico(case.release, clusterType=case.cluster_type)
    for namespace in ("web", "db"):
        store.add_namespace(namespace)
    for item in case.planted:
        # Calico stores no empty map of labels, and Felix may restart for ever on one.
        store.put(item | {"metadata": {key: value for key, value in item["metadata"].items() if value}})
    write(store, case.written)


def write(store: Store, items: list[Json], state: str = "replaced") -> None:
    store.run("calico_resource", definition=items, state=state, on_harm="ignore", verbosity=0).ok()


def observe(felix: Path, store: Store, case: Case) -> Observed:
    load(store, case)
    states = [through_felix(felix, store, case.flows, nftables=case.nftables)]
    for item in case.writes:
        write(store, [item], case.state)
        states.append(through_felix(felix, store, case.flows, nftables=case.nftables))
    return states


def guard(store: Store, case: Case) -> Result:
    options = {"definition": case.batch, "state": case.state, **case.access}
    result = store.run("calico_resource", **options, on_harm="fail", check_mode=True, verbosity=0)
    return result.failure("harmful", "lockout") if result.get("failed") else result


def ends_of(flow: Flow) -> list[Json]:
    common: Json = {"protocol": flow.protocol} | ({"port": flow.port} if flow.port else {})
    if flow.protocol in DISCOVERY:
        common = {"protocol": "ICMPv6", "icmp_type": DISCOVERY[flow.protocol], "interface": flow.link}
    ends = [
        {"node": flow.client, "direction": "egress", "address": flow.source, "peer": flow.destination},
        {"node": flow.server, "direction": "ingress", "address": flow.destination, "peer": flow.source},
    ]
    return [end | common for end in ends if end["node"] in HOSTS]


def cut_off(case: Case, observed: Observed) -> set[str]:
    """The guarded flows that worked at first, and not after some write."""
    histories = zip(case.guarded, zip(*observed, strict=True), strict=False)
    return {what for what, works in histories if works[0] and not all(works)}


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(f"{count:7,} {what}" for what, count in sorted(self.counts.items()))

    def compare(self, store: Store, case: Case, observed: Observed) -> None:
        load(store, case)
        self._compare_guard(store, case, observed)
        self._compare_flows(store, case, observed[0])
        self._compare_flows(store, case, observed[-1], definition=case.batch, state=case.state)

    def _compare_guard(self, store: Store, case: Case, observed: Observed) -> None:
        result, lost = guard(store, case), cut_off(case, observed)
        messages = [finding["msg"] for finding in result["findings"] if finding["code"] == "lockout"]
        if any("can't be decided" in message for message in messages):
            self.counts["cases undecided"] += 1
            return
        named = {re.split(r"^Host policy would block | on n\d", message)[1] for message in messages}
        if bool(result.get("failed")) != bool(lost) or named != lost:
            self.disagreements.append(f"seed {case.seed}: the kernel cut off {sorted(lost)}, the guard says {messages}")
        self.counts["cases refused" if lost else "cases allowed"] += 1
        self.counts["cases refused only for a state on the way"] += bool(
            lost and not cut_off(case, observed[:: len(observed) - 1])
        )
        self.counts["cases allowed that closed another flow"] += not lost and (True, False) in zip(
            observed[0], observed[-1], strict=True
        )

    def _compare_flows(self, store: Store, case: Case, works: Sequence[bool], **assumed: object) -> None:
        ends = [ends_of(flow) for flow in case.flows]
        asked = [end for both in ends for end in both]
        answers = iter(store.run("calico_policy_info", flows=asked, verbosity=0, **assumed).ok()["flows"])
        for flow, both, does_work in zip(case.flows, ends, works, strict=True):
            said = [next(answers) for _ in both]
            verdicts = {each["allowed"] for each in said}
            if None in verdicts and False not in verdicts:
                self.counts["flows undecided"] += 1
                continue
            self.counts["flows open" if does_work else "flows blocked"] += 1
            if does_work == (False in verdicts):
                told = [(each["allowed"], each["decided_by"]["msg"]) for each in said]
                when = "after" if assumed else "before"
                self.disagreements.append(f"seed {case.seed} {when}: {flow} works: {does_work}, but {told}")
            for each in said:
                if each["allowed"] == does_work:
                    by = each["decided_by"]
                    self.counts[f"by {by['type']} {by.get('stage', '')}".strip()] += 1
