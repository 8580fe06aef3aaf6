"""Sessions and routes as lines that can be compared, whether they come from BIRD's files, a kernel or a module."""

import re
from collections.abc import Iterable

from ..client import Json
from .cluster import BgpCluster
from .confd import Snapshot
from .render import render


def _line(item: Json) -> str:
    marks = [word for word, key in (("passive", "passive"), ("client", "route_reflector_client")) if item[key]]
    start = "{node} {type} {address} port {port} as {local_as_number}>{as_number}".format(**item)
    return " ".join([start, *marks])


def configured(node: str, texts: Iterable[str]) -> list[str]:
    """The sessions in a node's BIRD configurations."""
    lines = []
    for text in texts:
        common, *protocols = re.split(r"protocol bgp ", re.sub(r"#.*", "", text))
        for protocol in protocols:
            found = re.match(r"(\w+?)_.*?neighbor (\S+)(?: port (\d+))? as (\d+);", protocol, re.S)
            assert found, protocol
            session = {
                "node": node,
                "type": found[1].lower(),
                "address": found[2],
                "port": found[3] or 179,
                "as_number": found[4],
                "local_as_number": re.findall(r"(?<!allow )local as (\d+);", common + protocol)[-1],
                "passive": "passive on;" in protocol,
                "route_reflector_client": "rr client;" in protocol,
            }
            lines.append(_line(session))
    return sorted(lines)


def rendered_by_lab(snapshot: Snapshot) -> list[str]:
    """What the lab's stand-in for confd gives BIRD, on all nodes."""
    lines = []
    for name, node in snapshot.nodes.items():
        lines += configured(name, [render(node, family, "", snapshot.sessions(name)) for family in node.addresses])
    return sorted(lines)


def predicted(result: Json) -> list[str]:
    """The sessions in a result of calico_topology_info."""
    return sorted(map(_line, result["sessions"]))


def predicted_gaps(result: Json) -> list[str]:
    return gaps(
        (item["family"], item["node"], origin) for item in result["missing_routes"] for origin in item["origins"]
    )


def kernel_gaps(cluster: BgpCluster) -> list[str]:
    return gaps((family, *pair) for family in (4, 6) for pair in cluster.missing_routes(family))


def gaps(missing: Iterable[tuple[int, str, str]]) -> list[str]:
    """From the family, the node, and the other node whose pods it has no route to."""
    origins: dict[str, list[str]] = {}
    for family, node, origin in sorted(missing):
        origins.setdefault(f"IPv{family} {node} lacks", []).append(origin)
    return [" ".join([start, *names]) for start, names in origins.items()]
