"""A front end to a real datastore, through which a test injects faults."""

import contextlib
import http.server
import re
import socket
import socketserver
import ssl
import struct
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from .client import Client, Reply
from .pki import KeyPair
from .store import Store

_FORWARDED_HEADERS = ("accept", "authorization", "content-type", "grpc-metadata-", "impersonate-")


class Listener(socketserver.ThreadingTCPServer):
    """A context manager that serves on loopback. `arrivals` has the time of each connection."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler: type[socketserver.BaseRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.arrivals: list[float] = []
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self.server_close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, address = self.socket.accept()
                self.arrivals.append(time.monotonic())
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.process_request(connection, address)


class Exchange(http.server.BaseHTTPRequestHandler):
    """One request, and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    server: "Front"

    def forward(self) -> Reply:
        """Send it to the real server: with its token if it has one, else with full rights."""
        headers = {name: value for name, value in self.headers.items() if name.lower().startswith(_FORWARDED_HEADERS)}
        client = self.server.anonymous if "Authorization" in self.headers else self.server.admin
        return client.send(self.command, self.path.removeprefix(self.server.prefix), self.body or None, headers)

    def answer(self, reply: Reply, headers: Mapping[str, str] | None = None) -> None:
        self.begin(reply, {"Content-Length": str(len(reply.body)), **(headers or {})})
        self.wfile.write(reply.body)

    def begin(self, reply: Reply, headers: Mapping[str, str]) -> None:
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, pieces: Iterable[bytes], pause: float = 0) -> None:
        self.close_connection = True
        for piece in pieces:
            self.wfile.write(piece)
            if self.server.closing.wait(pause):
                return

    def reset(self) -> None:
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def stall(self) -> None:
        """Say nothing until the client hangs up."""
        self.close_connection = True
        self.rfile.read(1)

    def log_message(self, *_: Any) -> None:
        pass

    def _serve(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.choose(Request(self.command, self.path, dict(self.headers), self.body, time.monotonic()))(self)

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = _serve  # noqa: N815


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    time: float

    @property
    def is_write(self) -> bool:
        if self.path.startswith("/v3"):
            return bool(re.search(rb"request_?(put|delete)|/kv/(put|delete)", self.body + self.path.encode(), re.I))
        return self.method != "GET"

    @property
    def is_read(self) -> bool:
        """Of objects, as opposed to discovery and logging in."""
        return not self.is_write and bool(re.search(r"/kv/|/api/v1/\w|/apis/[^/]+/v\d/\w", self.path))


Fault = Callable[[Exchange], object]


def relay(exchange: Exchange) -> None:
    exchange.answer(exchange.forward())


@dataclass
class Rule:
    fault: Fault
    when: Callable[[Request], bool]
    times: int | None
    fired: int = 0


class Front(Listener):
    """Relays every request that no rule claims, and keeps them all in `requests`.

    `silent` accepts connections and never starts TLS; `plain` speaks HTTP; `prefix` is a path before each request's.
    `identity` is the certificate that the front end shows the real server.
    """

    def __init__(
        self,
        store: Store,
        *,
        certificate: KeyPair | None = None,
        identity: KeyPair | None = None,
        silent: bool = False,
        plain: bool = False,
        prefix: str = "",
    ) -> None:
        super().__init__(Exchange)
        self.store = store
        self.prefix = prefix
        self.url = f"{'http' if plain else 'https'}://127.0.0.1:{self.port}{prefix}"
        self.requests: list[Request] = []
        self.admin = Client(store.url, store.pki.client_context(identity or store.pki.admin))
        self.anonymous = Client(store.url, store.pki.client_context(identity))
        self._silent, self._plain = silent, plain
        self.rules: list[Rule] = []
        self._lock = threading.Lock()
        certificate = certificate or store.pki.server
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(certificate.cert, certificate.key)

    @property
    def connection(self) -> dict[str, Any]:
        return self.store.connection_via(self.url)

    @property
    def writes(self) -> list[Request]:
        return [request for request in self.requests if request.is_write]

    def inject(self, fault: Fault, when: Callable[[Request], bool] = lambda _: True, times: int | None = None) -> Rule:
        """Answer the next `times` matching requests, or all of them, with `fault`. Earlier rules go first."""
        rule = Rule(fault, when, times)
        self.rules.append(rule)
        return rule

    def choose(self, request: Request) -> Fault:
        with self._lock:
            self.requests.append(request)
            for rule in self.rules:
                if rule.fired != rule.times and rule.when(request):
                    rule.fired += 1
                    return rule.fault
        return relay

    def finish_request(self, request: Any, client_address: Any) -> None:
        with contextlib.suppress(OSError):  # the client gave up
            if self._silent:
                self.closing.wait()
            elif self._plain:
                super().finish_request(request, client_address)
            else:
                with self._tls.wrap_socket(request, server_side=True) as connection:
                    super().finish_request(connection, client_address)

    def server_close(self) -> None:
        super().server_close()
        self.admin.close()
        self.anonymous.close()
