"""A slow link to a server on loopback."""

import asyncio
import contextlib
from urllib.parse import urlsplit

from .serving import Serving


class Link(Serving):
    """Holds each byte for half of `round_trip` seconds in each direction. TLS passes through it unopened."""

    def __init__(self, target_url: str, round_trip: float) -> None:
        self._port = urlsplit(target_url).port
        self._round_trip = round_trip

    async def listen(self) -> list[asyncio.Server]:
        server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        return [server]

    async def _relay(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        await asyncio.sleep(self._round_trip)  # TCP's own handshake
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(self._carry(from_client, to_server), self._carry(from_server, to_client))

    async def _carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        delay = self._round_trip / 2
        with contextlib.suppress(ConnectionError):
            while data := await source.read(2**20):
                asyncio.get_running_loop().call_later(delay, sink.write, data)
        await asyncio.sleep(delay)
        sink.close()
