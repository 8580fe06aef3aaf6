"""Where the project, the servers and the optional reference files are."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(os.environ.get("TORTIE_LIBRARY") or ROOT / "library")
SHARED = Path(os.environ.get("TORTIE_SHARED") or ROOT.parent / "shared")
TOOLS = Path(os.environ.get("TORTIE_TOOLS") or Path.home() / ".cache/tortie")


class UnavailableError(Exception):
    """Something that a test needs is not on this machine."""


class MissingToolError(UnavailableError):
    """A program that scripts/setup installs is missing; in CI that is a failure."""


def search_path() -> str:
    """PATH, with the pinned tools first and Debian's unpacked daemons last."""
    pinned = [TOOLS / "venv/bin", TOOLS / "servers/bin"]
    unpacked = [TOOLS / "debian/usr/bin", TOOLS / "debian/usr/sbin"]
    return os.pathsep.join(map(str, [*pinned, os.environ.get("PATH", os.defpath), *unpacked]))


def find_tool(name: str) -> str:
    found = shutil.which(name, path=search_path())
    if found is None:
        raise MissingToolError(f"{name} is not installed: run scripts/setup")
    return found


def paths_from(variable: str) -> list[Path]:
    """The entries of a colon-separated variable."""
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
