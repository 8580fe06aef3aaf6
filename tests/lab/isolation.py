"""Runs a module with an /etc, and perhaps a network, of its own. Nothing outside the namespaces changes."""

import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from .pki import Pki
from .servers import Lab
from .tools import ROOT, TOOLS, UnavailableError, find_tool, search_path

SRV_DOMAIN = "lab.test"
BROKEN_DOMAIN = "broken.test"
SHORT_NAME = "etcd1"
ETCD_PORT = "@port@"
_A, _SRV = 1, 33


def with_etc(folder: Path, files: Mapping[str, str], *, network: bool = False) -> list[str]:
    """A `prefix` for run_module, under which /etc holds only these files. `network` leaves it only its own loopback."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    script = f"{find_tool('ip')} link set lo up && " * network + 'mount --bind "$0" /etc && exec "$@"'
    return [*_unshare(), *["--net"] * network, "sh", "-c", script, str(folder)]


def with_dns(folder: Path, server: str, pki: Pki, search: str = "") -> list[str]:
    """A `prefix` whose only name server is `absent`, `silent`, or `etcd`: SRV records for an etcd beside it.

    That one also knows SHORT_NAME, bare and under SRV_DOMAIN, and has only SERVFAIL for BROKEN_DOMAIN. In the module's
    arguments, ETCD_PORT stands for that etcd's port.
    """
    files = {
        "resolv.conf": "nameserver 127.0.0.1\n" + (search and f"search {search}\n"),
        "nsswitch.conf": "hosts: files dns\n",
        "hosts": "127.0.0.1 localhost\n",
    }
    settings = [f"PYTHONPATH={ROOT / 'tests'}", f"PATH={search_path()}", f"TORTIE_TOOLS={TOOLS}"]
    program = ["env", *settings, os.path.abspath(sys.executable), "-m", __name__, server, str(pki.folder)]
    return [*with_etc(folder, files, network=True), *program]


@cache
def _unshare() -> tuple[str, ...]:
    for user in ([], ["--map-root-user"]):
        command = ("unshare", *user, "--mount")
        trial = [*command, "--net", "mount", "--bind", tempfile.gettempdir(), "/etc"]
        if subprocess.run(trial, capture_output=True, check=False).returncode == 0:
            return command
    raise UnavailableError("this machine does not allow network and mount namespaces")


def _answer(dns: socket.socket, port: int) -> None:
    while True:
        query, client = dns.recvfrom(512)
        end = query.index(b"\0", 12) + 5
        question, records = query[12:end], b""
        if question.startswith(b"\x10_etcd-client-ssl") and question[-3] == _SRV:
            target = struct.pack(">HHH", 0, 0, port) + b"\x09localhost\0"
            records = struct.pack(">HHHIH", 0xC00C, _SRV, 1, 60, len(target)) + target
        name = re.sub(rb"[\x00-\x1f]", b".", question[:-4]).strip(b".").decode()
        known = name in (SHORT_NAME, f"{SHORT_NAME}.{SRV_DOMAIN}")
        if known and question[-3] == _A:
            records = struct.pack(">HHHIH", 0xC00C, _A, 1, 60, 4) + socket.inet_aton("127.0.0.1")
        flags = 0x8180 if records or known else 0x8183  # an answer, or no such name
        if name.endswith(BROKEN_DOMAIN):
            flags, records = 0x8182, b""
        dns.sendto(query[:2] + struct.pack(">HHHHH", flags, 1, bool(records), 0, 0) + question + records, client)


def _main(server: str, pki: str, *command: str) -> int:
    with ExitStack() as stack:
        if server != "absent":
            dns = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            dns.bind(("127.0.0.1", 53))
        if server == "etcd":
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            store = stack.enter_context(Lab(folder, Pki(Path(pki)))).etcd()
            store.install_calico()
            threading.Thread(target=_answer, args=(dns, urlsplit(store.url).port), daemon=True).start()
            arguments = Path(command[-1])
            arguments.write_text(arguments.read_text().replace(ETCD_PORT, str(urlsplit(store.url).port)))
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
