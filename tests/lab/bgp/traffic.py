"""Numbered packets between the pods of every two nodes, in each address family."""

import contextlib
import itertools
import socket
import struct
import threading
import time
from dataclasses import dataclass
from typing import Self

from .cluster import BgpCluster

INTERVAL = 0.02
_PORT = 4000
_PACKET = struct.Struct("!II")
# Longer than a packet can wait for ARP or neighbour discovery.
_GRACE_SECONDS = 3.5


@dataclass(frozen=True)
class Outage:
    """A run of lost packets. `seconds` is the time between the packets on either side of it."""

    source: str
    target: str
    family: int
    packets: int
    start: float
    seconds: float


class Traffic:
    """A context manager. A packet is lost if its number never arrives, so a busy machine only sends fewer."""

    def __init__(self, cluster: BgpCluster) -> None:
        self._sockets: dict[tuple[str, int], socket.socket] = {}
        for name, machine in cluster.machines.items():
            for family in machine.addresses:
                address = machine.blocks[family].partition("/")[0].removesuffix("0") + "1"
                machine.namespace.ip(f"address replace {address} dev lo{' nodad' if family == 6 else ''}")
                pod = machine.namespace.socket(socket.AF_INET if family == 4 else socket.AF_INET6, socket.SOCK_DGRAM)
                pod.bind((address, _PORT))
                pod.settimeout(0)
                self._sockets[name, family] = pod
        self._flows = [pair for pair in itertools.permutations(self._sockets, 2) if pair[0][1] == pair[1][1]]
        self._arrived: list[set[int]] = [set() for _ in self._flows]
        self._times: list[float] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        time.sleep(_GRACE_SECONDS)
        self._receive()
        for pod in self._sockets.values():
            pod.close()

    @property
    def sent(self) -> int:
        return len(self._times) * len(self._flows)

    @property
    def mean_interval(self) -> float:
        return (self._times[-1] - self._times[0]) / (len(self._times) - 1)

    def outages(self) -> list[Outage]:
        found, last = [], len(self._times) - 1
        for ((source, family), (target, _)), arrived in zip(self._flows, self._arrived, strict=True):
            for came, run in itertools.groupby(range(last + 1), arrived.__contains__):
                if not came:
                    numbers = list(run)
                    before, after = self._times[max(numbers[0] - 1, 0)], self._times[min(numbers[-1] + 1, last)]
                    found.append(Outage(source, target, family, len(numbers), before - self._times[0], after - before))
        return found

    def _run(self) -> None:
        addresses = {key: pod.getsockname() for key, pod in self._sockets.items()}
        due = time.monotonic()
        while not self._closing.wait(due - time.monotonic()):
            self._times.append(time.monotonic())
            for flow, (source, target) in enumerate(self._flows):
                with contextlib.suppress(OSError):  # No route.
                    self._sockets[source].sendto(_PACKET.pack(flow, len(self._times) - 1), addresses[target])
            self._receive()
            due = max(due + INTERVAL, time.monotonic())

    def _receive(self) -> None:
        for pod in self._sockets.values():
            with contextlib.suppress(BlockingIOError):
                while True:
                    flow, number = _PACKET.unpack(pod.recv(_PACKET.size))
                    self._arrived[flow].add(number)
