"""Servers that run in one thread beside the benchmark, and cost little CPU."""

import asyncio
import threading
from typing import Self


class Serving:
    """A context manager. A subclass starts its servers in `listen`."""

    async def listen(self) -> list[asyncio.Server]:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._servers = self._loop.run_until_complete(self.listen())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._drain(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _drain(self) -> None:
        for server in self._servers:
            server.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
