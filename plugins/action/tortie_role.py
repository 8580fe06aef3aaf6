"""The action plugin of the roles' modules, which also carries the inventory to them, and notes between their runs."""

from __future__ import annotations

import gc
import importlib.util
import json
import sys
import time
from pathlib import Path
from typing import Any

PLUGINS = Path(__file__).resolve().parents[1]


def load(path: str) -> Any:
    """Roles load this file through links, outside any collection, where an import would find nothing."""
    name = f"tortie:{PLUGINS / path}"
    if name not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location(name, PLUGINS / path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


tortie = load("action/tortie.py")
gather = load("plugin_utils/gather.py")


def read_notes() -> list[Any]:
    file = tortie.run_scratch("notes")
    # The last line is empty, or another fork is still writing it.
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [note for line in lines for note in json.loads(line)]


def add_notes(notes: list[Any]) -> None:
    with tortie.run_scratch("notes").open("ab", buffering=0) as file:
        file.write(json.dumps(notes).encode() + b"\n")


class ActionModule(tortie.ActionModule):  # type: ignore[name-defined]
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        if notes := result.pop("notes", None):
            add_notes(notes)
        if save := result.pop("save", None):
            # The folder is the task's own argument: no host may choose where the controller writes.
            folder = load("plugin_utils/saving.py").Folder(self._task.args["dest"], save["mark"])
            saved = folder.save(save["files"], save["existing"], check=self._task.check_mode, diff=self._task.diff)
            result |= saved | {"warnings": result.get("warnings", []) + saved["warnings"]}
        if (text := result.pop("display", None)) and not self._task.no_log:
            # A task's message would be printed as JSON. Where a program reads the output, it must stay JSON.
            tortie.display.display(text, stderr="json" in tortie.constants.DEFAULT_STDOUT_CALLBACK)
        return result

    def _arguments(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        gc.freeze()  # Gathering sets off the collector, which would walk and so copy all the memory of this fork.
        arguments = dict(self._task.args)
        if name := arguments.pop("briefed_by", None):
            # As arguments of the task, the controller would keep a copy of these for every host.
            carried = {key: task_vars[name][key] for key in ("briefing", "expectation")}
            return arguments | carried | {"host": task_vars["inventory_hostname"], "now": time.time()}
        gatherer = gather.Gatherer(self._task, self._templar, task_vars)
        whole = tortie.boolean(arguments.get("whole_inventory", False))
        with_groups = tortie.boolean(arguments.get("with_groups", False))
        members = gatherer.every_member(tortie.run_scratch, tortie.to_json, in_depth=with_groups) if whole else None
        document = gatherer.document(members, of_batch=tortie.boolean(arguments.get("batch_settings", False)))
        if whole or tortie.boolean(arguments.get("with_names", False)):
            document["names"] = gatherer.all_names()
        if with_groups:
            document["every_group"] = gatherer.inventory.get_groups_dict()
        if name := arguments.get("collect"):
            arguments["collected"] = gatherer.results(name)
        if connection := gatherer.connection():
            arguments["connection"] = connection
        return arguments | {"inventory": document | {"connection_given": bool(connection), "notes": read_notes()}}
