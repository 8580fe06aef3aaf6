"""Finds the Kubespray that the override hides, and checks all that the forwarders rely on.

Many tasks ask. As templates, these checks would take each of them a fifth of a second to compile.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
name: tortie_layout
short_description: Kubespray's roles folder, and whether the override knows its layout
description:
  - For the Kubespray override alone. It only reads.
author: [The Tortie contributors]
version_added: 1.1.0
options:
  _terms:
    description: The playbook's folder.
    required: true
"""
RETURN = """
_raw:
  description: The folder as C(found), and as C(refusal) why the override can't run there. Either may be empty.
  type: list
  elements: dict
"""

NEEDED_FILES = (
    "calico_defaults/defaults/main.yml",
    "calico/tasks/main.yml",
    "calico/tasks/check.yml",
    "calico/tasks/install.yml",
    "calico/tasks/peer_with_calico_rr.yml",
    "calico/tasks/reset.yml",
    "calico/rr/tasks/main.yml",
)
REFLECTOR_TASKS = ("main.yml", "pre.yml", "update-node.yml")
NOT_FOUND = (
    "Tortie's override finds no Kubespray on the roles path. Run from Kubespray's folder with "
    "ANSIBLE_ROLES_PATH=TORTIE/kubespray:roles."
)
UNKNOWN_LAYOUT = (
    "Tortie's override does not know the layout of the Kubespray in {}: {}. It knows v2.24 to v2.31. "
    "Upgrade Tortie, or take it off ANSIBLE_ROLES_PATH to run stock Kubespray."
)


def stock_roles(playbooks: Path) -> Path | None:
    """Where Ansible would have found Kubespray's network_plugin without us."""
    # In the tree that tortie_kubespray lays out, we are beside the playbooks.
    beside = (playbooks / "roles/tortie_override").is_dir()
    for folder in [(playbooks / "../roles").resolve()] if beside else map(Path, constants.DEFAULT_ROLES_PATH):
        # Unlike Path.is_dir, this passes over a folder that we may not enter, as Ansible does.
        if os.path.isdir(folder / "network_plugin") and not (folder / "tortie_override").is_dir():
            return folder
    return None


def missing_in(plugin: Path) -> Iterator[str]:
    if not any((plugin / part / "main.yml").is_file() for part in ("meta", "tasks")):
        yield "network_plugin has neither meta/main.yml nor tasks/main.yml"
    yield from (f"network_plugin/{name} is missing" for name in NEEDED_FILES if not (plugin / name).is_file())


def unexpected_in(role: Path) -> Iterator[str]:
    install = (role / "tasks/install.yml").read_bytes()
    for name in ("peer_with_calico_rr", "nodeToNodeMeshEnabled"):
        if not re.search(rf"(?<![A-Za-z_]){name} *\|".encode(), install):
            yield f"install.yml does not read {name}"
    for template in sorted(role.glob("templates/[!.]*")):
        if template.is_file() and b"peer_with_calico_rr" in template.read_bytes():
            yield f"the template {template.name} reads peer_with_calico_rr"
    for tasks in sorted(role.glob("rr/tasks/[!.]*.yml")):
        if tasks.name not in REFLECTOR_TASKS:
            yield f"the reflector role has tasks that Tortie does not replace, in {tasks.name}"


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_: Any) -> list[dict[str, str]]:
        roles = stock_roles(Path(str(terms[0])))
        if roles is None:
            return [{"found": "", "refusal": NOT_FOUND}]
        plugin = roles / "network_plugin"
        problems = list(missing_in(plugin)) or list(unexpected_in(plugin / "calico"))
        return [{"found": str(roles), "refusal": UNKNOWN_LAYOUT.format(roles, "; ".join(problems)) if problems else ""}]
