"""What the measurements share. Each server starts when it is first needed."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lab import ROOT, Lab, Store
from lab.sshd import Sshd
from lab.tools import find_tool

from .nodes import fill
from .peer import Peer

EXECUTABLE = ROOT / f"library/tortie-{os.uname().machine}"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


class Setting:
    def __init__(self, lab: Lab, datastore: str, *, nodes: int, hosts: int, objects: int, rounds: int | None) -> None:
        self.lab = lab
        self.peer = Peer(datastore)
        self.large_size, self.small_size = nodes, nodes // 10
        self.objects = objects
        self._datastore, self._hosts, self._rounds = datastore, hosts, rounds

    def rounds(self, usual: int) -> range:
        return range(self._rounds or usual)

    def fleets(self) -> list[tuple[int, range]]:
        """Each number of hosts, with its rounds."""
        return [(self._hosts // 10, self.rounds(3)), (self._hosts, self.rounds(1))]

    def emptied(self) -> Store:
        """A store with nothing in it, until the next call."""
        self._scratch.reset()
        return self._scratch

    @cached_property
    def _scratch(self) -> Store:
        return self.new_store()

    @cached_property
    def small(self) -> Store:
        return self._cluster(self.small_size)

    @cached_property
    def large(self) -> Store:
        return self._cluster(self.large_size)

    @cached_property
    def sshd(self) -> Sshd:
        return self.lab.keep(Sshd(self.lab.folder / "sshd"))

    def run_module(self, store: Store, module: str, via: str = "", **arguments: Any) -> tuple[Cost, dict[str, Any]]:
        connection = store.connection_via(via) if via else store.connection
        request = {**connection, **arguments, "timeout": 300, "_ansible_module_name": module}
        cost, output = self.measure([str(EXECUTABLE), "-"], {}, json.dumps(request).encode())
        return cost, json.loads(output)

    def run_peer(self, store: Store, command: Sequence[str]) -> tuple[Cost, bytes]:
        return self.measure(command, store.calicoctl_env)

    def new_store(self) -> Store:
        # The tests turn the watch cache off; a real API server has it on.
        return self.lab.etcd() if self._datastore == "etcd" else self.lab.kubernetes(flags=["--watch-cache=true"])

    def _cluster(self, size: int) -> Store:
        store = self.new_store()
        fill(store, size)
        return store

    def measure(self, command: Sequence[str], env: dict[str, str], stdin: bytes = b"") -> tuple[Cost, bytes]:
        """GNU time reports the memory, because a child of this large process would inherit its peak."""
        with (
            tempfile.NamedTemporaryFile() as peak,
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as complaints,
        ):
            given.write(stdin)
            given.seek(0)
            timed = [find_tool("time"), "--format=%M", f"--output={peak.name}", *command]
            started = time.perf_counter()
            child = subprocess.Popen(
                timed, env={"HOME": str(self.lab.folder), **env}, stdin=given, stdout=out, stderr=complaints
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0)
            output = out.read()
            if child.returncode:
                complaints.seek(0)
                said = (output + complaints.read()).decode(errors="replace")
                raise RuntimeError(f"{command} failed: {said[:2000]}\n...\n{said[2000:][-2000:]}")
            return Cost(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6), output
