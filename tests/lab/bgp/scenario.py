"""The labs of the BGP Molecule scenarios: python -m lab.bgp.scenario COMMAND STATE [INVENTORY].

stall, mesh   Start a cluster in the background, and write its inventory. Where none can run, say so.
gaps          Print the gaps in the routes since the last call.
settle        The same, once every node has every route.

The nodes run the first release in CALICO_CONFD, if that is set.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from .. import background
from ..client import Json
from ..process import wait_until
from ..servers import Lab
from ..store import Store
from ..tools import MissingToolError, UnavailableError, find_tool
from .cluster import BgpCluster
from .network import require_namespaces
from .programs import releases
from .routes import RouteWatch

_REPORT = "routes.json"
_RELEASE = next(iter(releases()), None)


def _stall(lab: Lab) -> tuple[BgpCluster, Json]:
    cluster = lab.keep(BgpCluster(lab.etcd(), lab.kubernetes(), _RELEASE)).boot("cp1", "w1", "w2-old")
    cluster.stall(replaced="w2-old", by="w2-new", rebooted="w1")
    return cluster, cluster.inventory()


def _mesh(lab: Lab) -> tuple[BgpCluster, Json]:
    cluster = lab.keep(BgpCluster(lab.etcd(), release=_RELEASE)).boot("cp1", "w1", "w2", "rr1", "rr2")
    return cluster, cluster.inventory({name: {"cluster_id": "1.0.0.1"} for name in ("rr1", "rr2")})


def _start(build: Callable[[Lab], tuple[BgpCluster, Json]], state: Path, inventory: Path) -> None:
    try:
        require_namespaces()
        for tool in ["bird", "kube-apiserver"] if build is _stall else ["bird"]:
            find_tool(tool)
    except UnavailableError as error:
        if isinstance(error, MissingToolError) and os.environ.get("CI") == "true":
            raise
        print(f"SKIPPED a BGP scenario: {error}")
        return

    def start(lab: Lab) -> dict[str, Store]:
        cluster, hosts = build(lab)
        lab.keep(RouteWatch(cluster, state / _REPORT))
        inventory.write_text(json.dumps(hosts))
        return {"etcd": cluster.store}

    background.up(state, start, lifetime=1800)


def _new_gaps(state: Path, *, settled: bool) -> Json:
    asked, report, seen = time.monotonic(), {}, state / "seen.json"

    def is_fresh() -> bool:
        report.update(json.loads((state / _REPORT).read_text()))
        return bool(report["time"] > asked) and not (settled and any(gap["open"] for gap in report["gaps"]))

    wait_until(is_fresh, "every node to have every route" if settled else "a sample of the routes")
    earlier: Json = json.loads(seen.read_text()) if seen.exists() else {"gaps": [], "samples": 0}
    seen.write_text(json.dumps(report))
    return {"gaps": report["gaps"][len(earlier["gaps"]) :], "samples": report["samples"] - earlier["samples"]}


def _main(command: str, state: str, inventory: str = "") -> None:
    if command in ("gaps", "settle"):
        print(json.dumps(_new_gaps(Path(state), settled=command == "settle")))
    else:
        _start({"stall": _stall, "mesh": _mesh}[command], Path(state), Path(inventory))


if __name__ == "__main__":
    _main(*sys.argv[1:])
