"""Small topologies of ours, with the sessions and routes that Calico's confd and BIRD gave them."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from ..client import Json
from ..store import resource

FILE = Path(__file__).with_name("recorded.yml")


@dataclass(frozen=True)
class Case:
    """The head of recorded.yml explains the fields."""

    name: str
    nodes: dict[str, Json]
    sessions: list[str]
    gaps: list[str] | None = None
    objects: dict[str, Json] = field(default_factory=dict)
    releases: tuple[str, ...] = ("v3.28.5", "v3.31.5", "v3.32.1")

    def resources(self, version: str) -> list[Json]:
        found = [resource("ClusterInformation", "default", {"calicoVersion": version, "datastoreReady": True})]
        for name, given in self.nodes.items():
            bgp, networks = dict(given), {4: f"192.0.2.{name[1:]}/24", 6: f"2001:db8::{name[1:]}/64"}
            labels = bgp.pop("labels", {})
            addresses = {f"ipv{family}Address": networks[family] for family in bgp.pop("families", [4])}
            found.append(resource("Node", name, {"bgp": bgp | addresses} if addresses else {}, labels=labels))
        for title, spec in self.objects.items():
            kind, name = title.split()
            found.append(resource(kind, name, spec))
        return found


def cases() -> list[Case]:
    return [Case(name, **fields) for name, fields in yaml.safe_load(FILE.read_text()).items()]
