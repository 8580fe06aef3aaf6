"""An HTTP proxy that tunnels to one loopback port, and to nothing else."""

import contextlib
import http.server
import select
import socket
from typing import Any
from urllib.parse import urlsplit

from .front import Listener


class Proxy(Listener):
    """`tunnels` has the headers of each CONNECT request."""

    def __init__(self, target_url: str) -> None:
        super().__init__(_Tunnel)
        self.url = f"http://127.0.0.1:{self.port}"
        self.target = urlsplit(target_url)
        self.tunnels: list[dict[str, str]] = []


class _Tunnel(http.server.BaseHTTPRequestHandler):
    server: Proxy

    def do_CONNECT(self) -> None:
        self.server.tunnels.append(dict(self.headers))
        if self.path != self.server.target.netloc:
            self.send_error(403)
            return
        with socket.create_connection(("127.0.0.1", self.server.target.port)) as target, contextlib.suppress(OSError):
            self.send_response(200)
            self.end_headers()
            other_end = {target: self.connection, self.connection: target}
            while source := select.select(list(other_end), [], [])[0][0]:
                if not (data := source.recv(65536)):
                    return
                other_end[source].sendall(data)

    def log_message(self, *_: Any) -> None:
        pass
