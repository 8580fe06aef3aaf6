"""One node: its namespace, and its BIRD daemons."""

import os
import signal
import socket
from itertools import takewhile
from pathlib import Path

from ..process import Process
from .confd import Snapshot
from .network import Namespace
from .programs import DAEMONS
from .render import render

_GATEWAY_FLAG = 0x2


class Machine:
    """`folder` holds the control sockets. While `follows_datastore` is false, its confd is stuck."""

    def __init__(self, name: str, number: int, folder: Path, families: tuple[int, ...]) -> None:
        self.name = name
        self.number = number
        self.folder = folder
        self.follows_datastore = True
        self.addresses = {family: {4: f"192.0.2.{number}", 6: f"2001:db8::{number}"}[family] for family in families}
        self.networks = {family: f"{text}/{24 if family == 4 else 64}" for family, text in self.addresses.items()}
        self.blocks = {4: f"198.18.{number}.0/24", 6: f"2001:db8:1:{number}::/122"}
        self.namespace = Namespace(folder)
        self.daemons = {family: self._daemon(family) for family in families}
        self._configurations: dict[int, str] = {}

    def configure(self, snapshot: Snapshot) -> None:
        """Write BIRD's configuration, and start or reload it if that changed."""
        node = snapshot.nodes.get(self.name)
        if not self.follows_datastore or node is None or node.addresses != self.addresses:
            return
        for family, daemon in self.daemons.items():
            text = render(node, family, self.blocks[family], snapshot.sessions(self.name))
            if text == self._configurations.get(family):
                continue
            self._configurations[family] = text
            self._file(family, "new").write_text(text)
            self._file(family, "new").replace(self._file(family, "cfg"))
            if daemon.running:
                os.kill(int(self._file(family, "pid").read_text()), signal.SIGHUP)
            else:
                self._start(family)

    def restart(self) -> None:
        """As when calico-node's pod is replaced: BIRD goes, and comes back in graceful restart."""
        for family, daemon in self.daemons.items():
            daemon.stop()
            self._start(family)

    def reboot(self) -> None:
        """A restart that also loses the kernel's routes."""
        for daemon in self.daemons.values():
            daemon.stop()
        self.namespace.ip("route flush proto bird")
        self.restart()

    def stop(self) -> None:
        self.follows_datastore = False
        for daemon in self.daemons.values():
            daemon.stop()
        self.namespace.close()

    def learnt(self, family: int = 4) -> set[int]:
        """The numbers of the machines whose block the kernel has a route to."""
        table = Path(f"/proc/{self.namespace.pid}/net/{'route' if family == 4 else 'ipv6_route'}").read_text()
        rows = [row.split() for row in table.splitlines()]
        if family == 6:
            return {int(row[0][12:16]) for row in rows if int(row[8], 16) & _GATEWAY_FLAG}
        return {int(row[1], 16).to_bytes(4, "little")[2] for row in rows[1:] if int(row[3], 16) & _GATEWAY_FLAG}

    def established(self, family: int = 4) -> int:
        """How many sessions are up."""
        return sum("Established" in line for line in self.ask("show protocols", family))

    def ask(self, command: str, family: int = 4) -> list[str]:
        with socket.socket(socket.AF_UNIX) as control, control.makefile() as reply:
            control.connect(str(self._file(family, "ctl")))
            control.sendall(f"{command}\n".encode())
            return list(takewhile(lambda line: not line.startswith("0000"), reply))

    def _file(self, family: int, suffix: str) -> Path:
        return self.folder / f"{DAEMONS[family]}.{suffix}"

    def _program(self, family: int) -> str:
        return DAEMONS[family]

    def _daemon(self, family: int) -> Process:
        files = [f"-{flag}{self._file(family, suffix)}" for flag, suffix in (("c", "cfg"), ("s", "ctl"), ("P", "pid"))]
        return Process(self.namespace.command(self._program(family), "-d", "-R", *files), self._file(family, "log"))

    def _start(self, family: int) -> None:
        def greets() -> bytes:
            with socket.socket(socket.AF_UNIX) as control:
                control.connect(str(self._file(family, "ctl")))
                return control.recv(100)

        self.daemons[family].start()
        self.daemons[family].wait_until(greets)
