"""Lays out, for one run, an installed Kubespray collection as a checkout that has the override."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from .tortie_install import mirror  # type: ignore[import-not-found]

DOCUMENTATION = """
name: tortie_kubespray
short_description: A playbook of the collection kubernetes_sigs.kubespray, with the override
description:
  - Ansible looks for a collection's roles in that collection first, so no roles path can override them. This gives
    the playbook in a tree of links, which lasts for the run. The playbooks C(tortie.calico.kubespray_*) use it.
author: [The Tortie contributors]
version_added: 1.1.0
options:
  _terms:
    description: The playbook's name in that collection, such as C(cluster).
    required: true
"""
RETURN = """
_raw:
  description: The path to give to C(import_playbook).
  type: list
  elements: path
"""

OVERRIDE = Path(__file__).resolve().parents[2] / "kubespray"


def installed_kubespray() -> Path:
    try:
        return Path(next(iter(importlib.import_module("ansible_collections.kubernetes_sigs.kubespray").__path__)))
    except ImportError as error:
        message = "The collection kubernetes_sigs.kubespray is not installed, or not on the collections path."
        raise AnsibleLookupError(message) from error


def lay_over(ours: Path, stock: Path, merged: Path) -> None:
    """As on a roles path, a role of ours hides Kubespray's of that name, but not the roles in its subfolders."""
    own = {entry.name: entry for entry in ours.iterdir()}
    parts = ["tasks", "meta", "defaults", "vars", "handlers"] if "tasks" in own else []
    mirror(stock, merged, *own, *parts)
    for name, entry in own.items():
        if name not in parts and entry.is_dir() and (stock / name).is_dir():
            lay_over(entry, stock / name, merged / name)
        else:
            (merged / name).symlink_to(entry)


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_: Any) -> list[str]:
        tree = Path(constants.DEFAULT_LOCAL_TMP, "tortie-kubespray")
        if not tree.exists():
            stock = installed_kubespray()
            mirror(stock, tree, "playbooks")
            mirror(stock / "playbooks", tree / "playbooks", "roles", "library")
            (tree / "playbooks/library").symlink_to(stock / "plugins/modules")
            lay_over(OVERRIDE, stock / "roles", tree / "playbooks/roles")
        return [str(tree / f"playbooks/{name}.yml") for name in terms]
