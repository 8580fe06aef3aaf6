"""Lets a namespace reach one of the lab's loopback servers, at the same address."""

import contextlib
import select
import socket
import threading
from urllib.parse import urlsplit

from .network import Namespace


class Relay:
    def __init__(self, namespace: Namespace, url: str) -> None:
        self._address = ("127.0.0.1", urlsplit(url).port)
        namespace.ip("link set dev lo up")
        self._listener = namespace.socket(socket.AF_INET, socket.SOCK_STREAM)
        self._listener.bind(self._address)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=self._listener.accept()[:1], daemon=True).start()

    def _carry(self, inside: socket.socket) -> None:
        with inside, contextlib.suppress(OSError), socket.create_connection(self._address) as outside:
            other_end = {inside: outside, outside: inside}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[source].sendall(data)
