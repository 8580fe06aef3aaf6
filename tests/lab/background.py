"""A lab that outlives the command that started it, up to a maximum lifetime."""

import fcntl
import json
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from .describe import FILE_NAME, describe
from .servers import Lab
from .store import Store
from .tools import UnavailableError

# Holds the keeper's process ID, and is locked for as long as that process lives.
_LOCK = "keeper.lock"
_READY = "ready"

Starter = Callable[[Lab], Mapping[str, Store]]


def up(state: Path, start: Starter, lifetime: float) -> None:
    """Return once the servers are ready. Replaces an earlier lab in the same folder."""
    down(state)
    if state.exists() and any(state.iterdir()):
        raise SystemExit(f"lab: {state} is not empty, and no lab made it")
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.close(reader)
        _keep(state, start, lifetime, writer)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        report = pipe.read()
    if report != _READY:
        raise SystemExit(f"lab: {report or 'stopped while starting'}")


def down(state: Path) -> None:
    """Stop the servers and remove the folder. Does nothing where no lab has been."""
    if not (state / _LOCK).exists():
        return
    with (state / _LOCK).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.kill(int(lock.read()), signal.SIGTERM)
            fcntl.flock(lock, fcntl.LOCK_EX)
    shutil.rmtree(state)


def _keep(state: Path, start: Starter, lifetime: float, writer: int) -> NoReturn:
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        # Ansible waits for a command's output to close, so the keeper must not hold it open.
        log = os.open(state / "keeper.log", os.O_RDWR | os.O_CREAT)
        for stream in range(3):
            os.dup2(log, stream)
        with (state / _LOCK).open("w") as lock, Lab(state) as lab:
            print(os.getpid(), file=lock, flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
            with os.fdopen(writer, "w") as pipe:
                report = _start(lab, start)
                pipe.write(report)
            if report == _READY:
                time.sleep(lifetime)
    finally:
        os._exit(0)


def _start(lab: Lab, start: Starter) -> str:
    try:
        description = {name: describe(store) for name, store in start(lab).items()}
    except UnavailableError as error:
        return str(error)
    except Exception:
        return traceback.format_exc()
    (lab.folder / FILE_NAME).write_text(json.dumps(description, indent=2))
    return _READY
