"""Runs a module as Ansible does, and holds every run to the protocol."""

import base64
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

from .leaks import assert_no_secret
from .tools import LIBRARY

# Far above any deadline that a test sets: reaching it means that the module hung.
_PATIENCE = 150
_SLACK = 4


class Result(dict[str, Any]):
    """A module's JSON, with `seconds` as measured from outside."""

    seconds: float

    def ok(self, *, changed: bool | None = None) -> Self:
        assert not self.get("failed"), f"failed with {self.get('error_kind')}: {self.get('msg')}"
        assert changed in (None, self["changed"]), f"expected changed={changed}: {self}"
        return self

    def failure(self, kind: str | tuple[str, ...], *words: str, changed: bool = False) -> Self:
        """Assert the error kind (or one of several), and that the message holds each word, in any letter case."""
        assert self.get("failed"), f"expected {kind}, but it succeeded: {self}"
        said = f"{self['error_kind']}: {self['msg']}"
        assert self["error_kind"] in ((kind,) if isinstance(kind, str) else kind), f"expected {kind}, got {said}"
        missing = [word for word in words if word.lower() not in self["msg"].lower()]
        assert not missing, f"the message lacks {missing}: {said}"
        assert self["changed"] == changed, f"expected changed={changed} with {said}"
        return self

    def within(self, timeout: float) -> Self:
        """Assert that it kept its deadline: to a second by its own clock, and with slack for a busy machine by ours."""
        assert self["elapsed"] <= timeout + 1, self
        assert self.seconds <= timeout + 1 + _SLACK, f"took {self.seconds:.1f} s: {self}"
        return self

    def at_once(self) -> Self:
        """Assert that it did not retry until the default deadline."""
        return self.within(8)

    @property
    def warnings(self) -> str:
        return "\n".join(self.get("warnings", []))

    @property
    def names(self) -> list[str]:
        return [item["metadata"]["name"] for item in self["resources"]]


class Run:
    """A module that is running. `prefix` is a command that wraps it, such as prlimit."""

    def __init__(self, module: str, arguments: bytes, env: Mapping[str, str], prefix: Sequence[str] = ()) -> None:
        self._module = module
        self._file = tempfile.NamedTemporaryFile(prefix="tortie-args-")  # noqa: SIM115 (closed by result)
        self._file.write(arguments)
        self._file.flush()
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            [*prefix, _program(module, arguments), self._file.name],
            # Nothing of the developer's environment, whose kubeconfig may name a real cluster.
            env={"PATH": os.defpath, "HOME": "/nonexistent", **env},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def result(self) -> Result:
        with self._file, self.process:
            try:
                stdout, stderr = self.process.communicate(timeout=_PATIENCE)
            finally:
                self.process.kill()
        seconds = time.monotonic() - self._started
        assert_no_secret((stdout + stderr).decode(errors="replace"), self._module)
        seen = f"{self._module} exited with {self.process.returncode}: {stdout[:2000]!r}, stderr {stderr[:2000]!r}"
        # Over ssh, Ansible reads standard error as part of the result.
        assert not stderr, seen
        assert len(stdout.splitlines()) == 1, seen
        result = Result(json.loads(stdout.decode()))
        result.seconds = seconds
        assert isinstance(result.get("changed"), bool), seen
        assert isinstance(result.get("elapsed"), int | float), seen
        assert self.process.returncode == (1 if result.get("failed") else 0), seen
        assert not result.get("failed") or (result.get("msg") and result.get("error_kind")), seen
        return result


def _program(module: str, arguments: bytes) -> str:
    """TORTIE_EXECUTABLE is another build. It has no link for each module, so the arguments must name ours."""
    other = os.environ.get("TORTIE_EXECUTABLE")
    return other if other and b"_ansible_module_name" in arguments else str(LIBRARY / module)


def carried(files: Mapping[str, str]) -> list[dict[str, str]]:
    """What the action plugin makes of a `src` with these texts, by file name."""
    return [{"name": name, "base64": base64.b64encode(text.encode()).decode()} for name, text in files.items()]


def start_module(
    module: str,
    /,
    *,
    check_mode: bool = False,
    diff: bool = False,
    verbosity: int = 4,
    env: Mapping[str, str] | None = None,
    prefix: Sequence[str] = (),
    **arguments: Any,
) -> Run:
    """The default verbosity is the highest, so that the scan for secrets sees all that a module can say."""
    internal = {"module_name": module, "check_mode": check_mode, "diff": diff, "verbosity": verbosity, "no_log": False}
    arguments |= {f"_ansible_{key}": value for key, value in internal.items()}
    return Run(module, json.dumps(arguments, default=os.fspath).encode(), env or {}, prefix)


def run_module(module: str, /, **arguments: Any) -> Result:
    """Takes the module's options, and the keywords of `start_module`."""
    return start_module(module, **arguments).result()
