"""A real calicoctl, as a witness."""

import json
import subprocess
from functools import cached_property
from pathlib import Path

from .client import Json
from .store import Store

Documents = Json | list[Json] | None


class Calicoctl:
    def __init__(self, program: Path) -> None:
        self.program = program

    @cached_property
    def release(self) -> str:
        """Such as v3.32.1."""
        said = subprocess.run([self.program, "version", "--client"], env={}, capture_output=True, text=True, check=True)
        return said.stdout.split()[2]

    def run(self, store: Store, *words: str, document: Documents = None) -> subprocess.CompletedProcess[str]:
        """`document` goes to standard input, for `-f -`."""
        return subprocess.run(
            [self.program, *words, "--allow-version-mismatch"],
            input=json.dumps(document) if document else "",
            env={"HOME": "/nonexistent", "K8S_CLIENT_QPS": "1000", **store.calicoctl_env},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def ok(self, store: Store, *words: str, document: Documents = None) -> str:
        done = self.run(store, *words, document=document)
        assert done.returncode == 0, f"calicoctl {' '.join(words)}: {done.stdout}{done.stderr}"
        return done.stdout

    def get(self, store: Store, kind: str, *words: str) -> Json:
        document: Json = json.loads(self.ok(store, "get", kind, *words, "-o", "json"))
        return document

    def apply(self, store: Store, document: Json) -> None:
        self.ok(store, "apply", "-f", "-", document=document)
