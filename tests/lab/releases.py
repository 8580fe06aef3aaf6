"""The releases of Ansible that the tests run on, and the collection as a user has it."""

import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .client import Json
from .playbooks import PlayResult, run_playbook
from .tools import LIBRARY, ROOT, TOOLS, MissingToolError, find_tool, search_path

OLDEST, KUBESPRAYS, NEWEST = RELEASES = ("2.16", "2.18", "2.22")
NO_CHECKOUT = dict.fromkeys(["ANSIBLE_ACTION_PLUGINS", "ANSIBLE_LIBRARY", "ANSIBLE_ROLES_PATH"], "/nonexistent")


def ansible_program(release: str, name: str = "ansible-playbook") -> str:
    if release == KUBESPRAYS:
        return find_tool(name)
    program = TOOLS / f"ansible-{release}/bin/{name}"
    if not program.exists():
        raise MissingToolError(f"Ansible {release} is not installed: run scripts/setup")
    return str(program)


def mitogen_env() -> dict[str, str]:
    """The variables that put any release of Ansible under Mitogen."""
    for plugins in TOOLS.glob("mitogen/lib/*/site-packages/ansible_mitogen/plugins/strategy"):
        return {"ANSIBLE_STRATEGY_PLUGINS": str(plugins), "ANSIBLE_STRATEGY": "mitogen_linear"}
    raise MissingToolError("Mitogen is not installed: run scripts/setup")


@dataclass(frozen=True)
class Collection:
    """The collection outside the checkout. Its playbooks can see nothing else."""

    collections_path: Path

    @classmethod
    def lay_out(cls, folder: Path) -> Self:
        """Copies the working tree, which needs no packaging."""
        collection = cls(folder)
        for name in ("roles", "plugins", "playbooks", "kubespray", "meta"):
            shutil.copytree(ROOT / name, collection.root / name, symlinks=True)
        (collection.root / "library").symlink_to(LIBRARY)
        return collection

    @classmethod
    def install(cls, source: Path | str, folder: Path, release: str = KUBESPRAYS) -> Self:
        """Has ansible-galaxy install a tarball or a git URL."""
        folder.mkdir(exist_ok=True)
        collection = cls(folder)
        galaxy = ansible_program(release, "ansible-galaxy")
        collection.tool(galaxy, "collection", "install", "--no-deps", "-p", str(folder), str(source))
        return collection

    @property
    def root(self) -> Path:
        return self.collections_path / "ansible_collections/tortie/calico"

    @property
    def env(self) -> dict[str, str]:
        return {**NO_CHECKOUT, "ANSIBLE_COLLECTIONS_PATH": str(self.collections_path)}

    def play(
        self,
        plays: Path | str | list[Json],
        inventory: Path | str | Json | None = None,
        *,
        release: str = KUBESPRAYS,
        env: Mapping[str, str] | None = None,
        **options: Any,
    ) -> PlayResult:
        program = ansible_program(release)
        return run_playbook(plays, inventory, program=program, env={**self.env, **(env or {})}, **options)

    def tool(self, *command: str) -> subprocess.CompletedProcess[str]:
        env = {**self.env, "PATH": search_path(), "HOME": str(self.collections_path), "LC_ALL": "C.UTF-8"}
        done = subprocess.run(
            command, env=env, cwd=self.collections_path, input="", capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done
