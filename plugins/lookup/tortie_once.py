"""Tells the first time in a run, which a fact could do only with a task of its own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
name: tortie_once
short_description: True the first time that a run asks
description:
  - For the Kubespray override alone. It counts across all plays and batches.
author: [The Tortie contributors]
version_added: 1.1.0
options:
  _terms:
    description: A word for what is to happen once.
    required: true
"""
RETURN = """
_raw:
  description: Whether this is the first time.
  type: list
  elements: bool
"""


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **_: Any) -> list[bool]:
        try:
            Path(constants.DEFAULT_LOCAL_TMP, f"tortie-once-{terms[0]}").touch(exist_ok=False)
        except FileExistsError:
            return [False]
        return [True]
