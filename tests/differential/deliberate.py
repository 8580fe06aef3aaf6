"""Where we mean to differ from calicoctl. docs/resources.md gives the reasons, under the same names."""

import re
from dataclasses import dataclass

from .cases import Case
from .verdicts import REFUSED, TARGETS

SCHEMA_IN_ETCD = "The schema holds in etcd"


@dataclass(frozen=True)
class Difference:
    we_refuse: bool
    where: str = ""
    """A pattern for the targets that show it."""

    @property
    def targets(self) -> list[str]:
        return [target for target in TARGETS if re.search(self.where, target)]


DIFFERENCES = {
    SCHEMA_IN_ETCD: Difference(we_refuse=True, where="v3.31.5 etcdv3"),
    "Values that mean nothing": Difference(we_refuse=True),
    "Kubernetes' own rules": Difference(we_refuse=True),
    "Names of Kubernetes' policies": Difference(we_refuse=True, where="v3.32.1"),
    "Blank cluster ID": Difference(we_refuse=True),
    "Decimal AS number": Difference(we_refuse=True),
    "Large annotations": Difference(we_refuse=True, where="kubernetes"),
    "Text for a number or a boolean": Difference(we_refuse=False),
    "Manifests for kubectl": Difference(we_refuse=False),
    "Advertised address": Difference(we_refuse=False),
    "Empty field of another release": Difference(we_refuse=False, where="v3.31.5|kubernetes"),
    "The largest integer": Difference(we_refuse=False, where="v3.32.1 etcdv3"),
    "Last BGP field": Difference(we_refuse=False),
    "What Calico keeps": Difference(we_refuse=False),
    "Labels merge": Difference(we_refuse=False),
    "Default tier in a patch": Difference(we_refuse=False, where="v3.31.5"),
    "Empty list in a rule": Difference(we_refuse=False, where="v3.32.1 kubernetes"),
    "No needless write": Difference(we_refuse=False),
}


def explain(case: Case, target: str, ours: str, theirs: dict[str, str]) -> str | None:
    """The name of the difference by which our verdict is not calicoctl's, if there is one."""
    name = case.differs
    if not name and theirs["v3.31.5 kubernetes"] == REFUSED:
        name = SCHEMA_IN_ETCD
    difference = DIFFERENCES.get(name)
    return name if difference and target in difference.targets and difference.we_refuse == (ours == REFUSED) else None
