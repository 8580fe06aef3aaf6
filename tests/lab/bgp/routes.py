"""Samples every node's kernel routes, and keeps the times for which any was missing."""

import json
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from .cluster import BgpCluster

INTERVAL = 0.02
_SAMPLES_PER_REPORT = 10


@dataclass
class Gap:
    """`node` had no route to `origin`'s block in so many `samples`. `seconds` spans the samples around them."""

    node: str
    origin: str
    seconds: float = 0
    samples: int = 0
    open: bool = True


class RouteWatch:
    """A context manager. Other processes read the JSON file `report`."""

    def __init__(self, cluster: BgpCluster, report: Path) -> None:
        self._cluster = cluster
        self._report = report
        self._gaps: list[Gap] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()

    def _publish(self, samples: int, sampled_at: float) -> None:
        draft = self._report.with_suffix(".new")
        draft.write_text(json.dumps({"gaps": list(map(asdict, self._gaps)), "samples": samples, "time": sampled_at}))
        draft.replace(self._report)

    def _sample(self) -> None:
        current: dict[tuple[str, str], Gap] = {}
        before, samples = time.monotonic(), 0
        while not self._closing.wait(INTERVAL):
            now = time.monotonic()
            missing = self._cluster.missing_routes()
            for pair in missing - current.keys():
                current[pair] = Gap(*pair)
                self._gaps.append(current[pair])
            for pair, gap in current.items():
                gap.seconds += now - before
                gap.samples += pair in missing
            for pair in current.keys() - missing:
                current.pop(pair).open = False
            before, samples = now, samples + 1
            if samples % _SAMPLES_PER_REPORT == 0:
                self._publish(samples, now)
