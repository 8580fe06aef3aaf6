"""Runs ansible-playbook against this checkout, with every host local."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from .client import Json
from .leaks import assert_no_secret
from .tools import LIBRARY, ROOT, find_tool, search_path


@dataclass(frozen=True)
class Task:
    """`status` is ok, changed, failed, ignored, skipped or unreachable."""

    host: str
    name: str
    action: str
    status: str
    result: Json


@dataclass(frozen=True, repr=False)
class PlayResult:
    returncode: int
    output: str
    tasks: list[Task]
    stats: dict[str, dict[str, int]]

    @property
    def changed(self) -> int:
        return sum(counts["changed"] for counts in self.stats.values())

    def ok(self, *, changed: bool | None = None) -> Self:
        assert self.returncode == 0, self.output[-6000:]
        assert changed in (None, self.changed > 0), f"expected changed={changed}:\n{self.output[-6000:]}"
        return self

    def find(self, name: str = "", *, host: str | None = None, status: str | None = None) -> list[Task]:
        """The tasks whose name holds that text."""
        return [t for t in self.tasks if name in t.name and host in (None, t.host) and status in (None, t.status)]


def run_playbook(
    playbook: Path | str | list[Json],
    inventory: Path | str | Json | None = None,
    *,
    extra_vars: Mapping[str, Any] | None = None,
    args: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    program: str | None = None,
) -> PlayResult:
    """The playbook and the inventory are paths or data. `args` is for --check, --diff, -vvvv and the like."""
    with tempfile.TemporaryDirectory(prefix="tortie-play-") as name:
        folder = Path(name)
        command = [
            program or find_tool("ansible-playbook"),
            "--connection=local",
            "--inventory=" + _as_file(inventory or "localhost,", folder / "inventory.yml"),
            "--extra-vars=@" + _as_file(dict(extra_vars or {}), folder / "extra.yml"),
            *args,
            _as_file(playbook, folder / "playbook.yml"),
        ]
        done = subprocess.run(
            command,
            env={**_environment(folder), **(env or {})},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
            check=False,
        )
        record = folder / "record.jsonl"
        records = [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []
    assert_no_secret(done.stdout, "ansible-playbook")
    stats: dict[str, dict[str, int]] = next((entry["stats"] for entry in records if "stats" in entry), {})
    return PlayResult(done.returncode, done.stdout, [Task(**entry) for entry in records if "stats" not in entry], stats)


def _as_file(source: object, path: Path) -> str:
    if isinstance(source, str | Path):
        return str(source)
    # Through JSON first, which turns paths into text and shared objects into copies.
    path.write_text(yaml.safe_dump(json.loads(json.dumps(source, default=os.fspath)), sort_keys=False))
    return str(path)


def _environment(folder: Path) -> dict[str, str]:
    (folder / "ansible.cfg").touch()
    return {
        "PATH": search_path(),
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "TORTIE_CACHE": str(folder / "cache"),
        "TORTIE_RECORD": str(folder / "record.jsonl"),
        "ANSIBLE_CONFIG": str(folder / "ansible.cfg"),
        "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).parent / "callbacks"),
        "ANSIBLE_ACTION_PLUGINS": str(ROOT / "plugins/action"),
        "ANSIBLE_LIBRARY": str(LIBRARY),
        "ANSIBLE_ROLES_PATH": str(ROOT / "roles"),
        "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
        "ANSIBLE_REMOTE_TEMP": str(folder / "remote"),
        "ANSIBLE_ASYNC_DIR": str(folder / "async"),
        "ANSIBLE_NOCOLOR": "1",
        "ANSIBLE_PIPELINING": "1",
    }
