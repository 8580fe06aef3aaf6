"""An Ansible callback that writes each task's outcome as a line of JSON, for run_playbook."""

import json
import os
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase

PARTS = ("host", "task", "result")


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_record"

    def v2_runner_on_ok(self, result: Any) -> None:
        self._task(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._task(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_skipped(self, result: Any) -> None:
        self._task(result, "skipped")

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._task(result, "unreachable")

    def v2_playbook_on_stats(self, stats: Any) -> None:
        _write({"stats": {host: stats.summarize(host) for host in stats.processed}})

    def _task(self, result: Any, status: str) -> None:
        # ansible-core 2.19 made these public, and later releases deprecate the old names.
        host, task, data = (getattr(result, name if hasattr(result, name) else f"_{name}") for name in PARTS)
        names = {"host": host.get_name(), "name": task.get_name(), "action": task.action}
        _write({**names, "status": status, "result": dict(data)})


def _write(record: dict[str, Any]) -> None:
    with Path(os.environ["TORTIE_RECORD"]).open("a") as file:
        print(json.dumps(record, default=str), file=file)
