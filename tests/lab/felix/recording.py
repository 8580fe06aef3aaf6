"""What the kernel did with each case under a real Felix, kept for machines that have none."""

from collections.abc import Iterator
from pathlib import Path

from .cases import Case, make_case
from .verdicts import Observed

RELEASE = "v3.32.1"
SEEDS = {"etcdv3": range(165), "kubernetes": range(1000, 1045)}
_FILE = Path(__file__).with_name("recorded.txt")
_HEAD = "# A case's digest. Then, before its batch and after each write, a bit for each flow that worked.\n"


def cases(datastore: str, release: str = RELEASE) -> Iterator[Case]:
    return (make_case(seed, release, datastore) for seed in SEEDS[datastore])


class Recording:
    def __init__(self) -> None:
        lines = [line.split() for line in _FILE.read_text().splitlines() if not line.startswith("#")]
        self.states = {digest: states for digest, *states in lines}

    def __contains__(self, case: Case) -> bool:
        return case.digest in self.states

    def __getitem__(self, case: Case) -> Observed:
        numbers = [int(state, 16) for state in self.states[case.digest]]
        return [[bool(number >> flow & 1) for flow in range(len(case.flows))] for number in numbers]

    def __setitem__(self, case: Case, observed: Observed) -> None:
        self.states[case.digest] = [f"{sum(bit << flow for flow, bit in enumerate(works)):x}" for works in observed]
        self._save()

    def keep_only(self, wanted: list[Case]) -> None:
        self.states = {case.digest: self.states[case.digest] for case in wanted if case in self}
        self._save()

    def _save(self) -> None:
        _FILE.write_text(_HEAD + "".join(f"{digest} {' '.join(states)}\n" for digest, states in self.states.items()))
