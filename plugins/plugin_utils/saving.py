"""Saves the files of an export on the controller, and touches no file there that an export did not write."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

# The paths come from another host.
EXPORTED_PATH = re.compile(r"([a-z0-9_-][a-z0-9._-]*/){1,2}[a-z0-9_-][a-z0-9._-]*\.yaml")


class Folder:
    def __init__(self, dest: str, mark: str) -> None:
        self.root = Path(str(dest)).expanduser().absolute()
        self.mark = str(mark)

    def exported_text(self, name: str) -> str | None:
        """The text of a file whose heading says that it was exported under this name, however git saved it."""
        path = self.root / name
        if path.is_symlink() or not path.is_file():
            return None
        heading = f"{self.mark}{name}\n"
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.read(len(heading)) != heading:
                return None
            return heading + file.read()

    def earlier_export(self) -> dict[str, str]:
        paths = [*self.root.glob("*/*.yaml"), *self.root.glob("*/*/*.yaml")]
        names = sorted(filter(EXPORTED_PATH.fullmatch, (str(path.relative_to(self.root)) for path in paths)))
        return {name: text for name in names if (text := self.exported_text(name)) is not None}

    def write(self, name: str, text: str) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # Half a file could still be a valid policy. src reads no hidden one.
        part = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            part.write_bytes(text.encode())
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        (self.root / name).unlink()
        with contextlib.suppress(OSError):
            for folder in list(Path(name).parents)[:-1]:
                (self.root / folder).rmdir()

    def save(self, files: Mapping[str, str], existing: Iterable[str], *, check: bool, diff: bool) -> dict[str, Any]:
        """`existing` has the path of every object in the cluster, selected or not."""
        result: dict[str, Any] = {"dest": str(self.root), "written": [], "removed": [], "warnings": [], "diff": []}
        try:
            if strange := [name for name in files if not EXPORTED_PATH.fullmatch(name)]:
                raise ValueError(f"the module gave the path {strange[0]!r}")
            earlier = self.earlier_export()
            for name in [*sorted(files), *sorted(earlier.keys() - {*files, *existing})]:
                before, after = earlier.get(name), files.get(name)
                if before == after:
                    continue
                if before is None and os.path.lexists(self.root / name):
                    result["warnings"].append(
                        f"{self.root / name} is not from an export, so it stays as it is, and its object is not saved."
                    )
                    continue
                if not check and after is None:
                    self.remove(name)
                if not check and after is not None:
                    self.write(name, after)
                result["removed" if after is None else "written"].append(name)
                if diff:
                    headers = {"before_header": name, "after_header": name}
                    result["diff"].append(headers | {"before": before or "", "after": after or ""})
        except (OSError, ValueError) as error:
            result |= {"failed": True, "error_kind": "config", "msg": f"The export can't be saved: {error}."}
        return result | {"changed": bool(result["written"] or result["removed"])}
