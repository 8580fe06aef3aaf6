"""Measure Tortie beside its peers, interleaved, and print the table of docs/performance.md.

The peer is calicoctl when CALICOCTL names one, and otherwise kubectl. The reflector role's peer is Kubespray's own
when KUBESPRAY_DIR names a checkout, and otherwise a stand-in with the same steps. The row
`kubespray` needs both variables.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import astuple
from pathlib import Path

from lab import ROOT, Lab, UnavailableError

from . import batches, bgp, ipam, kubespray, lockout, policies, processes, roles, tasks
from .setting import EXECUTABLE, Setting
from .table import Row, line, markdown

MEASUREMENTS: dict[str, Callable[[Setting], Iterable[Row]]] = {
    "task": tasks.one_task,
    "role": tasks.reflector_role,
    "kubespray": kubespray.whole_configuration,
    "process": processes.one_process,
    "label": tasks.labelling,
    "list": processes.listing,
    "topology": processes.topology,
    "unchanged": batches.unchanged,
    "new": batches.new,
    "policies": policies.unchanged,
    "install": roles.install,
    "serial": roles.serial,
    "gate": bgp.gate,
    "doctor": bgp.doctor,
    "ipam": ipam.report,
    "lockout": lockout.guard,
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROWS", help=f"any of {', '.join(MEASUREMENTS)} (default: all)")
    parser.add_argument("--datastore", choices=("kubernetes", "etcd"), default="kubernetes")
    parser.add_argument("--nodes", type=int, default=5000, help="in the large cluster; the small one has a tenth")
    parser.add_argument("--hosts", type=int, default=1000, help="in the large inventory; the small one has a tenth")
    parser.add_argument("--objects", type=int, default=2000, help="in the batches over the slow link")
    parser.add_argument("--rounds", type=int, help="in place of each row's own number")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(MEASUREMENTS):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    if min(options.nodes, options.hosts, options.objects) < 50 or (options.rounds is not None and options.rounds < 1):
        parser.error("--nodes, --hosts and --objects must be at least 50, and --rounds at least 1")
    return options


def main() -> None:
    options = parse()
    subprocess.run([ROOT / "scripts/build-executable", os.uname().machine], stdout=sys.stderr, check=True)
    load, started = os.getloadavg()[0], time.monotonic()
    rows, omitted = [], []
    with tempfile.TemporaryDirectory(prefix="tortie-bench-") as folder, Lab(Path(folder)) as lab:
        setting = Setting(
            lab,
            options.datastore,
            nodes=options.nodes,
            hosts=options.hosts,
            objects=options.objects,
            rounds=options.rounds,
        )
        for name in options.rows or MEASUREMENTS:
            print(f"bench: measuring {name}, {time.monotonic() - started:.0f} s in", file=sys.stderr)
            try:
                for row in MEASUREMENTS[name](setting):
                    print(line(astuple(row)), file=sys.stderr)
                    rows.append(row)
            except UnavailableError as error:
                omitted.append(f"Not measured: {name}, because {error}.")
    print(
        f"Peer: {setting.peer.description}. Datastore: {options.datastore}. "
        f"Executable: {EXECUTABLE.stat().st_size / 1e6:.2f} MB. "
        f"Machine: {os.cpu_count()} cores of {os.uname().machine}, load average {load:.1f} at the start.\n"
    )
    print(markdown(rows), *omitted, sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except UnavailableError as error:
        sys.exit(f"bench: {error}")
