"""A server process that never outlives the lab."""

import http.client
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .tools import find_tool

# The kernel sends the parent-death signal when the starting thread ends, so one lasting thread starts every server.
_starter = ThreadPoolExecutor(max_workers=1)


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    """Poll until the condition holds; a connection error counts as not yet."""
    deadline = time.monotonic() + seconds
    pause = 0.02
    last: object = None
    while time.monotonic() < deadline:
        try:
            if last := condition():
                return
        except (OSError, http.client.HTTPException) as error:
            last = error
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    raise TimeoutError(f"waited {seconds} s for {what}; last saw {last!r}")


class Process:
    """Can be stopped and started again; its output is appended to a log file."""

    def __init__(self, command: Sequence[str], log: Path) -> None:
        self.command = list(command)
        self.log = log
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        if not self.running:
            self._child = _starter.submit(self._spawn).result()

    def stop(self) -> None:
        """Kill it, as a power cut would."""
        if self._child is not None:
            self._child.kill()
            self._child.wait()
            self._child = None

    def freeze(self) -> None:
        """Leave its sockets open with nobody answering."""
        assert self._child is not None
        self._child.send_signal(signal.SIGSTOP)

    def wait_until(self, ready: Callable[[], object]) -> None:
        def alive_and_ready() -> object:
            if not self.running:
                raise RuntimeError(f"{self.command[0]} exited:\n{self.log.read_text()[-3000:]}")
            return ready()

        wait_until(alive_and_ready, f"{self.command[0]} (see {self.log})")

    def _spawn(self) -> subprocess.Popen[bytes]:
        command = [find_tool("setpriv"), "--pdeathsig", "KILL", *self.command]
        with self.log.open("ab") as log:
            # An empty environment: etcd reads ETCD_* variables, and Go reads the proxy ones.
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env={})
