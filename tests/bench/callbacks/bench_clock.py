"""An Ansible callback that times each play, from the start of its first task to its last result."""

import json
import os
import time
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "bench_clock"

    def __init__(self) -> None:
        super().__init__()
        self._plays: list[tuple[str, list[float]]] = []

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._plays.append((play.get_name(), []))

    def _tick(self) -> None:
        self._plays[-1][1].append(time.perf_counter())

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._tick()

    def v2_runner_on_ok(self, result: Any) -> None:
        self._tick()

    def v2_runner_on_skipped(self, result: Any) -> None:
        self._tick()

    def v2_playbook_on_stats(self, stats: Any) -> None:
        seconds: dict[str, list[float]] = {}
        for name, ticks in self._plays:
            seconds.setdefault(name, []).append(ticks[-1] - ticks[0])
        Path(os.environ["BENCH_CLOCK"]).write_text(json.dumps(seconds))
