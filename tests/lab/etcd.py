"""etcd with mutual TLS, alone or as a cluster."""

import os
import re
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from .client import Client
from .gateway import Gateway
from .pki import KeyPair, Pki
from .ports import free_port
from .process import Process
from .tools import find_tool


def etcd_program() -> str:
    return os.environ.get("ETCD_BIN") or find_tool("etcd")


@cache
def etcd_version(program: str) -> tuple[int, int]:
    text = subprocess.run([program, "--version"], capture_output=True, text=True, check=True, env={}).stdout
    major, minor = re.findall(r"(\d+)\.(\d+)", text)[0]
    return int(major), int(minor)


class Member(Process):
    def __init__(self, command: Sequence[str], log: Path, url: str, pki: Pki) -> None:
        super().__init__(command, log)
        self.url = url
        self.client = Client(url, pki.client_context(pki.admin))

    def wait_ready(self) -> None:
        self.wait_until(lambda: b"true" in self.client.call("GET", "/health").body)

    def stop(self) -> None:
        super().stop()
        self.client.close()


class Etcd:
    """`flags` are added to each member's command line, and override the lab's own."""

    def __init__(
        self,
        folder: Path,
        pki: Pki,
        *,
        members: int = 1,
        flags: Sequence[str] = (),
        certificate: KeyPair | None = None,
        program: str | None = None,
    ) -> None:
        program = program or etcd_program()
        self.version = etcd_version(program)
        self.pki = pki
        certificate = certificate or pki.server
        folder.mkdir(parents=True)
        self._folder, self._program = folder, program
        self._flags = [
            f"--cert-file={certificate.cert}",
            f"--key-file={certificate.key}",
            f"--trusted-ca-file={pki.ca.cert}",
            "--client-cert-auth",
            # A lone member waits out one election before it serves.
            *(["--heartbeat-interval=50", "--election-timeout=250"] if members == 1 else []),
            *flags,
        ]
        self._peers = {f"etcd{number}": f"http://127.0.0.1:{free_port()}" for number in range(1, members + 1)}
        self.members = [self._member(name) for name in self._peers]

    def _member(self, name: str, *flags: str) -> Member:
        url = f"https://127.0.0.1:{free_port()}"
        command = [
            self._program,
            f"--name={name}",
            f"--data-dir={self._folder / name}",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls={self._peers[name]}",
            f"--initial-advertise-peer-urls={self._peers[name]}",
            "--initial-cluster=" + ",".join(map("=".join, self._peers.items())),
            *self._flags,
            *flags,
        ]
        return Member(command, self._folder / f"{name}.log", url, self.pki)

    def add_learner(self) -> Member:
        """Start a member that has no vote, and serves no request of ours."""
        peer = self._peers["learner"] = f"http://127.0.0.1:{free_port()}"
        Gateway(self.members[0].client).call("cluster/member/add", {"peerURLs": [peer], "isLearner": True})
        learner = self._member("learner", "--initial-cluster-state=existing")
        self.members.append(learner)
        learner.start()
        learner.wait_until(lambda: b"learner" in learner.client.call("POST", "/v3/kv/range", {"key": "AA=="}).body)
        return learner

    @property
    def urls(self) -> list[str]:
        return [member.url for member in self.members]

    def start(self) -> None:
        """Start whichever members are stopped, and wait for all."""
        for member in self.members:
            member.start()
        for member in self.members:
            member.wait_ready()

    def stop(self) -> None:
        for member in self.members:
            member.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def leader(self) -> Member:
        for member in self.members:
            if member.running:
                status = Gateway(member.client).call("maintenance/status", {})
                if status.get("leader") == status["header"]["member_id"]:
                    return member
        raise RuntimeError(f"no leader among {self.urls}")
