"""What a real calicoctl does with a round of cases."""

import json
import re
import tempfile
from pathlib import Path

from lab import Store, resource
from lab.calicoctl import Calicoctl
from lab.client import Json

from .cases import Case


def _alone(calicoctl: Calicoctl, store: Store, case: Case) -> bool:
    if case.is_patch:
        patch = json.dumps(case.given | {key: case.document[key] for key in case.given})
        scope = ["--namespace", case.namespace] if case.namespace else []
        return calicoctl.run(store, "patch", case.kind, case.name, *scope, "--patch", patch).returncode == 0
    return calicoctl.run(store, "apply", "-f", "-", document=case.document).returncode == 0


def _create_together(calicoctl: Calicoctl, store: Store, cases: list[Case]) -> list[Case]:
    """calicoctl goes on after an invalid object, but a file that it can't decode stops it before it starts."""
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            Path(folder, f"{case.id}.json").write_text(json.dumps(case.document))
        while True:
            said = calicoctl.run(store, "--log-level=error", "apply", "-f", folder).stderr
            if not (undecodable := re.search(r'Failed to parse resource.* source="?([^"]*\.json)', said)):
                break
            Path(undecodable[1]).unlink()
    assert "failed to execute command" not in said.lower(), said
    names = {kind: set(store.names(kind)) for kind in {case.kind for case in cases}}
    crashed = "panic: " in said
    stored = {case for case in cases if names[case.kind].intersection(case.stored_names)}
    return [case for case in cases if case in stored or (crashed and _alone(calicoctl, store, case))]


def write(calicoctl: Calicoctl, store: Store, cases: list[Case]) -> list[Case]:
    """Gives the cases that it accepts."""
    # The store shows whether an object was created, but only the exit status shows whether one was updated.
    updates = [case for case in cases if case.is_patch or "stored" in case.circumstances]
    created = _create_together(calicoctl, store, [case for case in cases if case not in updates])
    return created + [case for case in updates if _alone(calicoctl, store, case)]


def export(calicoctl: Calicoctl, store: Store, cases: list[Case]) -> dict[Case, Json]:
    if not cases:
        return {}
    names = [resource(case.kind, case.name, namespace=case.namespace) for case in cases]
    shown = json.loads(calicoctl.ok(store, "get", "-f", "-", "-o", "json", document=names))
    return dict(zip(cases, shown if isinstance(shown, list) else [shown], strict=True))
