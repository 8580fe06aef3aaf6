"""The lab's own HTTPS client. It dials 127.0.0.1 only."""

import http.client
import json
import select
import ssl
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]


@dataclass
class Reply:
    status: int
    body: bytes
    content_type: str = "application/json"

    def json(self) -> Json:
        """The body of a successful reply."""
        if self.status >= 300:
            raise RuntimeError(f"HTTP {self.status}: {self.body[:1000]!r}")
        document: Json = json.loads(self.body)
        return document


class Client:
    """Keeps connections alive; safe to share between threads."""

    def __init__(self, url: str, context: ssl.SSLContext) -> None:
        self._port = urlsplit(url).port
        self._context = context
        self._idle: list[http.client.HTTPSConnection] = []
        self._lock = threading.Lock()

    def send(self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> Reply:
        connection = self._connection()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            reply = Reply(response.status, response.read(), response.getheader("Content-Type", "text/plain"))
        except BaseException:
            connection.close()
            raise
        with self._lock:
            self._idle.append(connection)
        return reply

    def call(self, method: str, path: str, document: Json | None = None) -> Reply:
        body = None if document is None else json.dumps(document).encode()
        return self.send(method, path, body, {"Content-Type": "application/json"})

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _connection(self) -> http.client.HTTPSConnection:
        with self._lock:
            while self._idle:
                connection = self._idle.pop()
                if connection.sock and not _hung_up(connection):
                    return connection
                connection.close()
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._context, timeout=60)


def _hung_up(idle: http.client.HTTPSConnection) -> bool:
    poller = select.poll()
    poller.register(idle.sock, select.POLLIN)
    return bool(poller.poll(0))
