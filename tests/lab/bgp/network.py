"""Network namespaces without names. Each ends with the process that holds it, so none can be left behind."""

import ctypes
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..process import Process
from ..tools import UnavailableError, find_tool

_CLONE_NEWNET = 0x40000000


def require_namespaces() -> None:
    trial = [find_tool("unshare"), "--net", find_tool("ip"), "link", "add", "trial", "type", "bridge"]
    done = subprocess.run(trial, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise UnavailableError(f"network namespaces are not allowed here: {done.stderr.strip()}")


class Namespace:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        pid_file = folder / "namespace.pid"
        hold = ["/bin/sh", "-c", 'echo $$ >"$0" && exec "$1" infinity', str(pid_file), find_tool("sleep")]
        self._holder = Process([find_tool("unshare"), "--net", *hold], folder / "namespace.log")
        self._holder.start()
        self._holder.wait_until(lambda: pid_file.read_text().endswith("\n"))
        self.pid = int(pid_file.read_text())

    def command(self, program: str, *arguments: str) -> list[str]:
        return [find_tool("nsenter"), f"--net=/proc/{self.pid}/ns/net", find_tool(program), *arguments]

    def ip(self, *lines: str) -> None:
        subprocess.run(self.command("ip", "-batch", "-"), input="\n".join(lines), text=True, check=True)

    def socket(self, family: int, kind: int, protocol: int = 0) -> socket.socket:
        """A socket stays in the namespace where it was made, so a thread goes there to make it, and ends."""

        def make() -> socket.socket:
            with Path(f"/proc/{self.pid}/ns/net").open() as handle:
                if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), _CLONE_NEWNET) != 0:
                    raise OSError(ctypes.get_errno(), "setns")
            return socket.socket(family, kind, protocol)

        with ThreadPoolExecutor(max_workers=1) as visitor:
            return visitor.submit(make).result()

    def close(self) -> None:
        self._holder.stop()


class Switch(Namespace):
    """A bridge, in a namespace of its own."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.ip("link add bridge0 type bridge mcast_snooping 0", "link set dev bridge0 up")

    def plug(self, namespace: Namespace, port: str, addresses: list[str]) -> None:
        self.ip(
            f"link add {port} type veth peer name eth0 netns {namespace.pid}", f"link set dev {port} master bridge0 up"
        )
        added = [f"address add {address} dev eth0{' nodad' if ':' in address else ''}" for address in addresses]
        namespace.ip(*added, "link set dev lo up", "link set dev eth0 up")
