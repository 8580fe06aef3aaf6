"""Calico's own confd and BIRD, which CALICO_CONFD and CALICO_BIRD name. They run only inside a Namespace."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..store import Store
from ..tools import UnavailableError, paths_from
from .network import Namespace

DAEMONS = {4: "bird", 6: "bird6"}


@dataclass(frozen=True)
class Release:
    """A folder, named after the release, with the executable `confd` and its `conf.d` and `templates`."""

    folder: Path

    @property
    def version(self) -> str:
        return self.folder.name

    def bird(self, family: int) -> str:
        folders = paths_from("CALICO_BIRD")
        if not folders:
            raise UnavailableError("CALICO_BIRD is not set")
        return str(folders[0] / DAEMONS[family])


class Confd:
    """Renders into `folder`, where it also expects BIRD's pid files. The namespace must relay the store's port."""

    def __init__(self, release: Release, namespace: Namespace, store: Store, folder: Path) -> None:
        self._release = release
        self._namespace = namespace
        self._store = store
        self._folder = folder
        (folder / "conf.d").mkdir()
        (folder / "templates").symlink_to(release.folder / "templates")
        for stock in (release.folder / "conf.d").glob("*.toml"):
            (folder / "conf.d" / stock.name).write_text(self._relocated(stock))

    def command(self, node: str, *flags: str, variables: Mapping[str, str] | None = None) -> list[str]:
        settings = {
            **self._store.calicoctl_env,
            "NODENAME": node,
            "CALICO_ENDPOINT_STATUS_PATH_PREFIX": str(self._folder),
            "BGP_LOGSEVERITYSCREEN": "warning",
            **(variables or {}),
        }
        program = [str(self._release.folder / "confd"), f"-confdir={self._folder}", *flags]
        return self._namespace.command("env", "-i", *map("=".join, settings.items()), *program)

    def render(self, node: str) -> dict[int, str]:
        """Run once, and return BIRD's configuration for each family."""
        # A Node without an IPv4 address needs a router ID from elsewhere.
        command = self.command(node, "-onetime", "-sync-only", variables={"CALICO_ROUTER_ID": "hash"})
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return {family: (self._folder / f"{name}.cfg").read_text() for family, name in DAEMONS.items()}

    def _relocated(self, stock: Path) -> str:
        """The stock files write under /etc/calico, and signal BIRD through runit."""
        family = 6 if stock.name.startswith("bird6") else 4
        text = stock.read_text().replace("/etc/calico/confd/config", str(self._folder))
        text = re.sub(r'(check_cmd = ")bird6?', lambda found: found[1] + self._release.bird(family), text)
        pid_file = self._folder / f"{DAEMONS[family]}.pid"
        text = re.sub(r"sv hup bird6?", f"read -r pid <{pid_file} && kill -HUP $pid", text)
        assert "/etc/" not in text, text
        return text


def releases() -> list[Release]:
    return [Release(folder) for folder in paths_from("CALICO_CONFD")]
