"""Runs a Kubespray tree, real or stand-in, the way an operator does: with nothing but the roles path set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .client import Json
from .playbooks import PlayResult, run_playbook
from .tools import ROOT

OVERRIDE = ROOT / "kubespray"
STANDIN = ROOT / "tests/standin_kubespray"
ANNOUNCEMENT = "Tortie's override is active"


def kubespray_env(tree: Path, first_on_path: Sequence[Path]) -> dict[str, str]:
    """What Kubespray's ansible.cfg gives, in place of the lab's own paths, so that those can't help."""
    return {
        "ANSIBLE_ROLES_PATH": ":".join(map(str, [*first_on_path, tree / "roles"])),
        "ANSIBLE_LIBRARY": str(tree / "library"),
        "ANSIBLE_ACTION_PLUGINS": "/nonexistent",
        "ANSIBLE_COLLECTIONS_PATH": str(tree.parent / "collections"),
    }


def run_kubespray(
    tree: Path,
    playbook: str,
    inventory: Json,
    *args: str,
    first_on_path: Sequence[Path] = (OVERRIDE,),
    extra_vars: Mapping[str, Any] | None = None,
    program: str | None = None,
) -> PlayResult:
    env = kubespray_env(tree, first_on_path)
    return run_playbook(tree / playbook, inventory, args=args, env=env, extra_vars=extra_vars, program=program)


def reached(run: PlayResult, name: str) -> list[str]:
    """The hosts on which a task with that text in its name ran."""
    return sorted(task.host for task in run.find(name) if task.status != "skipped")


def assert_ran_in_order(run: PlayResult, *names: str) -> None:
    """The first run of each comes after the first run of the one before."""
    ran = [task.name for task in run.tasks if task.status != "skipped"]
    places = [next((place for place, task in enumerate(ran) if name in task), None) for name in names]
    found = [place for place in places if place is not None]
    assert places == sorted(found), dict(zip(names, places, strict=True))
