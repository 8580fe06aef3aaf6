"""Samples every node's kernel routes, and keeps the times for which any was missing."""

import threading
import time
from dataclasses import asdict, dataclass
from typing import Self

from ..client import Json
from .cluster import BgpCluster

INTERVAL = 0.02


@dataclass
class Gap:
    """`node` had no route to `origin`'s block, from the sample before `seconds` began until the sample after."""

    node: str
    origin: str
    seconds: float
    open: bool = True


class RouteWatch:
    """A context manager."""

    def __init__(self, cluster: BgpCluster) -> None:
        self.gaps: list[Gap] = []
        self.samples = 0
        self.longest_interval = 0.0
        self._cluster = cluster
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()

    def report(self) -> Json:
        gaps = [asdict(gap) for gap in self.gaps]
        return {"gaps": gaps, "samples": self.samples, "longest_interval": self.longest_interval, "time": time.time()}

    def _sample(self) -> None:
        current: dict[tuple[str, str], Gap] = {}
        before = time.monotonic()
        while not self._closing.wait(INTERVAL):
            missing = self._cluster.missing_routes()
            now = time.monotonic()
            for pair in missing - current.keys():
                current[pair] = Gap(*pair, seconds=0)
                self.gaps.append(current[pair])
            for gap in current.values():
                gap.seconds += now - before
            for pair in current.keys() - missing:
                current.pop(pair).open = False
            self.samples += 1
            self.longest_interval = max(self.longest_interval, now - before)
            before = now
