"""Cases that don't disturb each other share a datastore and a process, which makes the comparison quick."""

import contextlib
import ipaddress
import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from lab import Store, resource
from lab.client import Json
from lab.ipam import put_block
from lab.kinds import TIERED_KINDS

from .cases import Case, merged

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
FILTERS = ("filter-a", "filter-b")
TIERS = ("default", "tier-a", "tier-b")
NAMESPACE = "web"
NODE_ADDRESS = "192.0.2.10/24"


def _networks(case: Case) -> list[Network]:
    if case.kind != "IPPool":
        return []
    around = case.circumstances
    specs = [case.document["spec"], around.get("stored", {}).get("spec"), *around.get("pools", [])]
    networks = []
    for text in [spec.get("cidr") for spec in specs if isinstance(spec, dict)] + around.get("blocks", []):
        with contextlib.suppress(ValueError):
            networks.append(ipaddress.ip_network(str(text), strict=False))
    return networks


def _bare_object(case: Case, release: str) -> Json:
    """As that release's calicoctl names it."""
    metadata: Json = {"namespace": case.namespace} if case.namespace else {}
    if case.kind not in TIERED_KINDS:
        return resource(case.kind, case.name, **metadata)
    prefix = "default." if release < "v3.32" and "." not in case.name else ""
    recorded = {"projectcalico.org/metadata": json.dumps({"name": case.name}, separators=(",", ":"))}
    return resource(case.kind, prefix + case.name, annotations=recorded, **metadata)


@dataclass
class Round:
    cases: list[Case] = field(default_factory=list)
    _names: set[tuple[str, str]] = field(default_factory=set)
    _taken: list[Network] = field(default_factory=list)

    def admit(self, case: Case) -> bool:
        networks = _networks(case)
        name = (case.kind, case.name.removeprefix("default."))
        if name in self._names or any(a.overlaps(b) for a in networks for b in self._taken):
            return False
        self.cases.append(case)
        self._names.add(name)
        self._taken += networks
        return True

    def prepare(self, store: Store, release: str) -> None:
        """Leave in the store what the cases expect to find, and nothing else."""
        store.reset()
        store.install_calico(release)
        for name in FILTERS:
            store.put(resource("BGPFilter", name))
        store.add_namespace(NAMESPACE)
        for name in TIERS:
            store.put(resource("Tier", name, {"order": 1000000, "defaultAction": "Deny"}))
        for case in self.cases:
            stored = case.circumstances.get("stored")
            if case.kind == "Node":
                node = resource("Node", case.name, {"bgp": {"ipv4Address": NODE_ADDRESS}}, labels={})
                store.put(merged(node, stored or {}))
            elif stored is not None:
                store.put(merged(_bare_object(case, release), stored))
            for number, spec in enumerate(case.circumstances.get("pools", [])):
                store.put(resource("IPPool", f"beside-{case.id}-{number}", spec))
            for cidr in case.circumstances.get("blocks", []):
                put_block(store, cidr)


def rounds_of(cases: Iterable[Case]) -> list[Round]:
    """As few as there can be, and evenly filled."""
    rounds: list[Round] = []
    # Those with a name or a network of their own fit anywhere, so they come last.
    for case in sorted(cases, key=lambda case: case.id in case.name and case.kind != "IPPool"):
        rounds.sort(key=lambda one: len(one.cases))
        if not any(one.admit(case) for one in rounds):
            rounds.append(Round())
            rounds[-1].admit(case)
    return rounds
