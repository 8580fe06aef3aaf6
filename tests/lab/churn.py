"""Another client that keeps rewriting one Node."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from .client import Json
from .process import wait_until
from .store import Store

_COUNTER = "example.com/writes"


class Churn:
    """A context manager. Each write adds one to a counter on the Node, so a lost update shows as `stored < writes`."""

    def __init__(self, store: Store, node: str, *, pause: float = 0) -> None:
        self.writes = 0
        self._store, self._node, self._pause = store, node, pause
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(max_workers=1)

    def __enter__(self) -> Self:
        self._writer = self._pool.submit(self._write)
        wait_until(lambda: self.writes or self._writer.done(), "the first background write")
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown()
        self._writer.result()

    @property
    def stored(self) -> int:
        node = self._store.raw("Node", self._node)
        assert node is not None
        return int(node["metadata"]["annotations"][_COUNTER])

    def _write(self) -> None:
        while not self._stop.wait(self._pause):
            self._store.edit_raw("Node", self._node, _count)
            self.writes += 1


def _count(node: Json) -> None:
    annotations = node["metadata"].setdefault("annotations", {})
    annotations[_COUNTER] = str(int(annotations.get(_COUNTER, 0)) + 1)
