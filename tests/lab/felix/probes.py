"""Real connections between namespaces, all at once."""

import selectors
import socket
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from ..bgp.network import Namespace
from .layout import DISCOVERY, OUTSIDE, Flow

# A veth delivers within the sender's system call, and no neighbour has to be looked up.
_QUIET_SECONDS = 0.15
_FAMILIES = {4: socket.AF_INET, 6: socket.AF_INET6}
_KINDS = {"TCP": socket.SOCK_STREAM, "UDP": socket.SOCK_DGRAM}
# Protocol number, request and reply.
_ECHO = {4: (socket.IPPROTO_ICMP, 8, 0), 6: (socket.IPPROTO_ICMPV6, 128, 129)}
_IPV6_FREEBIND = 78
_ICMP = struct.Struct("!BBHHH")


class _Probes:
    def __init__(self, machines: Mapping[str, Namespace], stack: ExitStack) -> None:
        self.answered: set[int] = set()
        self._machines = machines
        self._stack = stack
        self._waiting = stack.enter_context(selectors.DefaultSelector())

    def serve(self, flow: Flow) -> None:
        server = self._open(flow.server, flow, flow.destination, flow.port)
        if flow.protocol == "TCP":
            server.listen()
            self._once_readable(server, self._accept)
        else:
            self._once_readable(server, self._mirror)

    def send(self, number: int, flow: Flow) -> None:
        client = self._open(flow.client, flow, flow.source, 0)
        # The sender hears of a datagram that its own firewall drops.
        with suppress(PermissionError, BlockingIOError):
            client.connect((flow.destination, flow.port))
            if flow.protocol == "UDP":
                client.send(str(number).encode() if flow.is_tunnel else b"?")
            elif flow.protocol != "TCP":
                request = _ECHO[flow.family][1]
                client.send(_ICMP.pack(request, 0, ~((request << 8) + number) & 0xFFFF, number, 0))
        if flow.protocol == "TCP":
            self._waiting.register(client, selectors.EVENT_WRITE, partial(self._connected, number))
        elif flow.protocol == "UDP":
            self._once_readable(client, partial(self._hear, number))
        else:
            self._once_readable(client, partial(self._hear_icmp, number, _ECHO[flow.family][2]))

    def send_discovery(self, number: int, flow: Flow) -> None:
        """Too short a message for the kernel to learn from."""
        sender, receiver = (self._on_link(machine, flow.link) for machine in (flow.client, flow.server))
        sender.setsockopt(socket.IPPROTO_IPV6, _IPV6_FREEBIND, 1)
        sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_LOOP, 0)
        sender.bind((flow.source, 0))
        with suppress(PermissionError):
            sender.sendto(_ICMP.pack(DISCOVERY[flow.protocol], 0, 0, number, 0), (flow.destination, 0))
            if flow.server == OUTSIDE:
                self.answered.add(number)
            else:
                self._once_readable(receiver, partial(self._hear_icmp, number, DISCOVERY[flow.protocol]))

    def run(self) -> None:
        while events := self._waiting.select(_QUIET_SECONDS):
            for key, _ in events:
                self._waiting.unregister(key.fileobj)
                key.data(key.fileobj)

    def _open(self, machine: str, flow: Flow, address: str, port: int) -> socket.socket:
        kind = _KINDS.get(flow.protocol, socket.SOCK_RAW)
        number = _ECHO[flow.family][0] if kind == socket.SOCK_RAW else 0
        end = self._stack.enter_context(self._machines[machine].socket(_FAMILIES[flow.family], kind, number))
        end.settimeout(0)
        end.bind((address, port))
        return end

    def _on_link(self, machine: str, link: str) -> socket.socket:
        end = self._machines[machine].socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
        end.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, link.encode())
        return self._stack.enter_context(end)

    def _once_readable(self, end: socket.socket, handle: Callable[[socket.socket], None]) -> None:
        self._waiting.register(end, selectors.EVENT_READ, handle)

    def _accept(self, server: socket.socket) -> None:
        self._once_readable(self._stack.enter_context(server.accept()[0]), lambda end: end.sendall(end.recv(1)))
        self._once_readable(server, self._accept)

    def _mirror(self, server: socket.socket) -> None:
        data, client = server.recvfrom(16)
        if data.isdigit():
            self.answered.add(int(data))
        else:
            with suppress(PermissionError):
                server.sendto(data, client)
        self._once_readable(server, self._mirror)

    def _connected(self, number: int, client: socket.socket) -> None:
        client.send(b"?")
        self._once_readable(client, partial(self._hear, number))

    def _hear(self, number: int, client: socket.socket) -> None:
        assert client.recv(1) == b"?"
        self.answered.add(number)

    def _hear_icmp(self, number: int, wanted: int, client: socket.socket) -> None:
        kind, _, _, identifier, _ = _ICMP.unpack(client.recv(256)[-_ICMP.size :])
        if (kind, identifier) == (wanted, number):
            self.answered.add(number)
        else:
            self._once_readable(client, partial(self._hear_icmp, number, wanted))


def working(machines: Mapping[str, Namespace], flows: Sequence[Flow]) -> list[bool]:
    with ExitStack() as stack:
        probes = _Probes(machines, stack)
        for flow in {(flow.server, flow.destination, flow.protocol, flow.port): flow for flow in flows}.values():
            if flow.protocol in _KINDS:
                probes.serve(flow)
        for number, flow in enumerate(flows):
            (probes.send_discovery if flow.protocol in DISCOVERY else probes.send)(number, flow)
        probes.run()
        return [number in probes.answered for number in range(len(flows))]
