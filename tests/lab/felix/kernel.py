"""Felix, which CALICO_FELIX names, programs hosts that are network namespaces. No route leaves them."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from ..bgp.network import Namespace
from ..bgp.relay import Relay
from ..process import Process
from ..store import Store
from ..tools import find_tool, search_path
from .layout import HOSTS, LINKS, NUMBERS, OUTSIDE, PREFIX_LENGTHS, REMOTE, ROUTER, Flow, address
from .probes import working

_SETTINGS = {
    "FELIX_USAGEREPORTINGENABLED": "false",
    "FELIX_LOGFILEPATH": "none",
    "FELIX_LOGSEVERITYSYS": "none",
    "FELIX_XDPENABLED": "false",
    "FELIX_IPTABLESBACKEND": "nft",
    "GOGC": "off",
}
_PRIVATE_FOLDERS = 'for folder in /run /var/lib /sys/fs; do mount -t tmpfs none $folder || exit; done; exec "$@"'
_PROGRAMMED = "Completed first update to dataplane"


def release_of(felix: Path) -> str:
    found = re.search(r"v\d+\.\d+\.\d+", felix.name)
    assert found, f"{felix} is not named after its release"
    return found[0]


def through_felix(
    felix: Path, store: Store, flows: Sequence[Flow], *, discovery: bool = False, nftables: bool = False
) -> list[bool]:
    """Which flows work under what the store holds. With `discovery`, the machines must find their neighbours.

    Each call has new namespaces and new Felixes, so no rule or tracked connection is left from another. One Felix
    could not last: it restarts for new failsafe ports, and many states cut it off from the datastore.
    """
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        machines = {name: stack.enter_context(closing(Namespace(Path(folder, name)))) for name in NUMBERS}
        _wire(machines, discovery)
        with ExitStack() as running:
            started = []
            for host in HOSTS:
                running.enter_context(closing(Relay(machines[host], store.url)))
                command = _command(felix, machines[host], host, store, nftables)
                started.append(Process(command, Path(folder, host, "felix.log")))
                running.callback(started[-1].stop)
                started[-1].start()
            for process in started:
                _await_programming(process)
        for host in HOSTS:
            # Its device holds the VXLAN port. The rules stay.
            subprocess.run(
                machines[host].command("ip", "link", "delete", "vxlan.calico"), capture_output=True, check=False
            )
        return working(machines, flows)


def _command(felix: Path, namespace: Namespace, host: str, store: Store, nftables: bool) -> list[str]:
    settings = {**store.calicoctl_env, **_SETTINGS, "FELIX_FELIXHOSTNAME": host, "FELIX_DATASTORETYPE": store.type}
    settings["FELIX_NFTABLESMODE"] = "Enabled" if nftables else "Disabled"
    private = [find_tool("unshare"), "--mount", "sh", "-c", _PRIVATE_FOLDERS, "sh"]
    program = [str(felix), "--config-file=/dev/null"]
    return namespace.command("env", f"PATH={search_path()}", *map("=".join, settings.items()), *private, *program)


def _await_programming(process: Process) -> None:
    """Felix's first update comes once it has all of the datastore and of the interfaces, and covers every table."""
    process.wait_until(lambda: _PROGRAMMED in process.log.read_text())
    lines = process.log.read_text().splitlines()
    trouble = [line for line in lines if "shutting down" in line or "Validation failed" in line]
    assert not trouble, trouble


def _mac(machine: str, link: str) -> str:
    return f"02:00:00:00:0{link[-1]}:{NUMBERS[machine]:02}"


def _wire(machines: Mapping[str, Namespace], discovery: bool) -> None:
    """Outside, each link is a bridge."""
    cables = []
    for link in LINKS:
        cables.append(f"link add {link} address {_mac(OUTSIDE, link)} type bridge mcast_snooping 0")
        for host in HOSTS:
            far_end = f"name {link} address {_mac(host, link)} netns {machines[host].pid}"
            cables += [f"link add {host}{link} type veth peer {far_end}", f"link set {host}{link} master {link} up"]
    machines[OUTSIDE].ip(*cables)
    for name, machine in machines.items():
        lines = ["link set lo up", *(f"link set {link} up" for link in LINKS)]
        for family, length in PREFIX_LENGTHS.items():
            at_once = " nodad" * (family == 6)
            for link in LINKS:
                lines.append(f"address add {address(name, link, family)}/{length} dev {link}{at_once}")
                for other in [] if discovery else NUMBERS.keys() - {name}:
                    lines.append(f"neighbour add {address(other, link, family)} lladdr {_mac(other, link)} dev {link}")
            if name == OUTSIDE:
                lines += [f"address add {remote} dev lo{at_once}" for remote in REMOTE[family]]
            else:
                lines.append(f"route add default via {address(OUTSIDE, 'eth0', family)}")
        if name == OUTSIDE:
            lines += [f"address add {ROUTER}/64 dev {link} nodad" for link in LINKS]
        machine.ip(*lines)
