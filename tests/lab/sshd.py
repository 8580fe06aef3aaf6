"""A real sshd on loopback."""

import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from .client import Json
from .leaks import planted
from .ports import free_port
from .process import Process
from .tools import UnavailableError, find_tool


class Sshd:
    """A context manager.

    For root it runs in namespaces of its own, with a throwaway /etc, /run and /var/tmp, and these users: admin (sudo
    without a password), prompted (sudo with `password`), service (no sudo) and homeless. /run/noexec and /run/small
    are file systems of those kinds. Anyone else gets a plain sshd that lets only them in.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.port = free_port()
        self.password = planted()
        self.isolated = os.geteuid() == 0
        # A socket's path must be short, and every user of the node must be able to read the key list.
        self._public = tempfile.TemporaryDirectory(prefix="tortie-ssh-")
        self._process = Process(self._command(), folder / "sshd.log")

    def __enter__(self) -> Self:
        self._process.start()
        self._process.wait_until(self._answers)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.stop()
        self._public.cleanup()

    def host_vars(self, user: str | None = None) -> Json:
        """Inventory variables of a host that is reached through this server."""
        variables = {
            "ansible_connection": "ssh",
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": user or getpass.getuser(),
            "ansible_ssh_private_key_file": str(self.folder / "client"),
            "ansible_ssh_common_args": " ".join(self._client_options()),
            "ansible_control_path_dir": self._public.name,
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_remote_tmp": "~/.ansible/tmp",
            "ansible_async_dir": "~/.ansible_async",
        }
        if not self.isolated:
            variables |= {"ansible_remote_tmp": str(self.folder / "tmp"), "tortie_cache": str(self.folder / "cache")}
            variables["ansible_async_dir"] = str(self.folder / "async")
        return variables

    def shell(self, script: str) -> str:
        """Run a script as the node's root."""
        if not self.isolated:
            raise UnavailableError("only root can make a node with its own users and mounts")
        login = ["-i", str(self.folder / "client"), "-p", str(self.port), "root@127.0.0.1"]
        command = [find_tool("ssh"), *self._client_options(), *login, "sh -eu"]
        return subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=True).stdout

    def _client_options(self) -> list[str]:
        return [
            "-F/dev/null",
            "-oIdentitiesOnly=yes",
            "-oKexAlgorithms=curve25519-sha256",
            f"-oUserKnownHostsFile={self.folder / 'known_hosts'}",
        ]

    def _command(self) -> list[str]:
        for name in ("host", "client"):
            keygen = [find_tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", str(self.folder / name)]
            subprocess.run(keygen, check=True)
        (self.folder / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {(self.folder / 'host.pub').read_text()}")
        authorized = Path(self._public.name, "authorized_keys")
        authorized.write_text((self.folder / "client.pub").read_text())
        authorized.chmod(0o644)
        authorized.parent.chmod(0o711)
        settings = {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "HostKey": self.folder / "host",
            "AuthorizedKeysFile": authorized,
            "AuthenticationMethods": "publickey",
            "StrictModes": "no",
            "PidFile": "none",
            "PrintLastLog": "no",
            "MaxSessions": 100,
            "MaxStartups": 100,
            "Subsystem": "sftp internal-sftp",
        }
        config = self.folder / "sshd_config"
        config.write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        sshd = [find_tool("/usr/sbin/sshd"), "-D", "-e", "-f", str(config)]
        if not self.isolated:
            return sshd
        hashing = [find_tool("openssl"), "passwd", "-6", "-stdin"]
        password_hash = subprocess.check_output(hashing, input=self.password, text=True).strip()
        namespaces = [find_tool("unshare"), "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        return [*namespaces, "/bin/sh", str(Path(__file__).with_name("ssh_node.sh")), password_hash, *sshd]

    def _answers(self) -> bool:
        with socket.create_connection(("127.0.0.1", self.port), timeout=30) as connection:
            return connection.recv(4) == b"SSH-"
