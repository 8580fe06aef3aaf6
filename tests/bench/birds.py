"""Control sockets that answer as BIRD does on the healthy nodes of a full mesh."""

import asyncio
import resource
from collections import Counter
from functools import partial
from pathlib import Path

from .nodes import node_address, node_name
from .serving import Serving


class Birds(Serving):
    """Each node's socket is in `folder`/NAME. `asked` counts the times that each has listed its sessions."""

    def __init__(self, folder: Path, count: int) -> None:
        self.folder = folder
        self.asked: Counter[str] = Counter()
        self._rows = [
            f" Mesh_{node_address(index).replace('.', '_')} BGP      master   up     10:00:02    Established\n"
            for index in range(count)
        ]

    async def listen(self) -> list[asyncio.Server]:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, len(self._rows) + 1024), hard))
        servers = []
        for index in range(len(self._rows)):
            folder = self.folder / node_name(index)
            folder.mkdir(parents=True, exist_ok=True)
            servers.append(await asyncio.start_unix_server(partial(self._converse, index), folder / "bird.ctl"))
        return servers

    async def _converse(self, index: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"0001 BIRD 1.6.8 ready.\n")
        async for command in reader:
            writer.write(self._answer(index, command.decode().strip()).encode())
        writer.close()

    def _answer(self, index: int, command: str) -> str:
        if command == "show status":
            return f"1000-BIRD 1.6.8\n1011-Router ID is {node_address(index)}\n0013 Daemon is up and running\n"
        if command != "show protocols":
            return "9001 syntax error\n"
        self.asked[node_name(index)] += 1
        return (
            "2002-name     proto    table    state  since       info\n"
            "1002-kernel1  Kernel   master   up     10:00:00\n"
            f"{''.join(self._rows[:index] + self._rows[index + 1 :])}0000 \n"
        )
