"""Cases that don't disturb each other share a datastore and a process, which makes the comparison quick."""

import contextlib
import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass, field

from lab import Store, resource
from lab.ipam import put_block

from .cases import Case, merged

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
FILTERS = ("filter-a", "filter-b")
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


@dataclass
class Round:
    cases: list[Case] = field(default_factory=list)
    _names: set[tuple[str, str]] = field(default_factory=set)
    _taken: list[Network] = field(default_factory=list)

    def admit(self, case: Case) -> bool:
        networks = _networks(case)
        if (case.kind, case.name) in self._names or any(a.overlaps(b) for a in networks for b in self._taken):
            return False
        self.cases.append(case)
        self._names.add((case.kind, case.name))
        self._taken += networks
        return True

    def prepare(self, store: Store, release: str) -> None:
        """Leave in the store what the cases expect to find, and nothing else."""
        store.reset()
        store.install_calico(release)
        for name in FILTERS:
            store.put(resource("BGPFilter", name))
        for case in self.cases:
            stored = case.circumstances.get("stored")
            if case.kind == "Node":
                node = resource("Node", case.name, {"bgp": {"ipv4Address": NODE_ADDRESS}}, labels={})
                store.put(merged(node, stored or {}))
            elif stored is not None:
                store.put(merged(resource(case.kind, case.name), stored))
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
