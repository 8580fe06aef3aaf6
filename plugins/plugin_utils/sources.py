"""Finds the files that `src` names on the controller, and packs their bytes for the module, which parses them."""

from __future__ import annotations

import base64
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

SUFFIXES = (".yaml", ".yml", ".json")
# As in module_src/base/limits.hpp. They are held here too, so that a wrong folder is not read in full.
MOST_BYTES = 10 * 1024 * 1024
MOST_FILES = 20_000
TOO_MUCH = f"it is over the limit of {MOST_FILES} files or {MOST_BYTES >> 20} MiB"


def walk(path: Path, name: str, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    """Passes over nothing that can't be read: with prune, its objects would be deleted."""
    mode = path.stat().st_mode
    real = path.resolve()
    if real in seen:
        return
    seen.add(real)
    if stat.S_ISREG(mode):
        yield real, name
    elif stat.S_ISDIR(mode):
        for child in sorted(real.iterdir()):
            # A broken link may have led to a folder.
            wanted = child.suffix.lower() in SUFFIXES
            if not child.name.startswith(".") and (wanted or child.is_dir() or not child.exists()):
                yield from walk(child, f"{name.rstrip('/')}/{child.name}", seen)
    else:
        raise ValueError(f"{name} is neither a file nor a folder")


def decrypted(path: Path, loader: Any) -> bytes:
    try:
        plain = loader.get_real_file(str(path))
    except AnsibleError as error:
        raise ValueError(f"{path}: {error}") from error
    try:
        return Path(os.fsdecode(plain)).read_bytes()
    finally:
        loader.cleanup_tmp_file(plain)


def carry(src: object, find: Callable[[str], str], loader: Any) -> list[dict[str, Any]]:
    paths = [src] if isinstance(src, str) else src
    if not isinstance(paths, (list, tuple)) or not all(isinstance(path, str) and path.strip() for path in paths):
        raise ValueError("it must be a path or a list of paths, and none may be blank")
    files: list[dict[str, Any]] = []
    seen: set[Path] = set()
    room = MOST_BYTES
    for given in paths:
        found = Path(find(given))
        if found.is_dir() and not any(found.iterdir()):
            files.append({"name": str(given), "base64": "", "is_empty_folder": True})
        for path, name in walk(found, str(given), seen):
            room -= path.stat().st_size
            if room < 0 or len(files) >= MOST_FILES:
                raise ValueError(TOO_MUCH)
            content = base64.b64encode(decrypted(path, loader)).decode()
            files.append({"name": os.fsencode(name).decode(errors="replace"), "base64": content})
    return files
