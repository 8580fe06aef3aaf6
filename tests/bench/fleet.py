"""An inventory of many local hosts, and what ansible-playbook costs on it."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from lab import LIBRARY, ROOT, Store
from lab.client import Json
from lab.kubespray_host import lay_out
from lab.sample import sample_inventory
from lab.tools import find_tool, search_path

from .nodes import node_address, node_name
from .setting import Cost, Setting


class Fleet:
    """`settings` go into group_vars/k8s_cluster. With `via`, the hosts' credentials name that URL for the store."""

    def __init__(self, setting: Setting, store: Store, size: int, settings: Json, via: str = "") -> None:
        self._setting = setting
        self._folder = Path(tempfile.mkdtemp(dir=setting.lab.folder))
        self.names = [node_name(index) for index in range(size)]
        variables = lay_out(store, self._folder / "etc", self.names[0])
        if via:
            variables = {name: value.replace(store.url, via) for name, value in variables.items()}
            for file in filter(Path.is_file, (self._folder / "etc").rglob("*")):
                file.write_text(file.read_text().replace(store.url, via))
        lines = [f"{name} ansible_connection=local ip={node_address(index)}" for index, name in enumerate(self.names)]
        groups = {"kube_control_plane": lines[:3], "kube_node": lines[3:]}
        self._inventory = sample_inventory(self._folder / "inventory", groups, {}, variables | settings)
        (self._folder / "ansible.cfg").touch()

    def play(self, **keywords: Any) -> tuple[Cost, str]:
        """Not through run_playbook, whose callback would add to the cost of every host."""
        playbook = self._folder / "playbook.json"
        playbook.write_text(json.dumps([{"hosts": "all", "gather_facts": False, **keywords}]))
        env = {
            "PATH": search_path(),
            "LC_ALL": "C.UTF-8",
            "TORTIE_CACHE": str(self._folder / "cache"),
            "ANSIBLE_CONFIG": str(self._folder / "ansible.cfg"),
            "ANSIBLE_ACTION_PLUGINS": str(ROOT / "plugins/action"),
            "ANSIBLE_LIBRARY": str(LIBRARY),
            "ANSIBLE_ROLES_PATH": str(ROOT / "roles"),
            "ANSIBLE_REMOTE_TEMP": str(self._folder / "remote"),
            "ANSIBLE_PIPELINING": "1",
        }
        command = [find_tool("ansible-playbook"), f"--inventory={self._inventory}", str(playbook)]
        cost, output = self._setting.measure(command, env)
        return cost, output.decode()

    def baseline(self) -> Cost:
        cost, output = self.play(tasks=[{"ansible.builtin.debug": {"msg": "here"}}])
        assert sorted(re.findall(r"^ok: \[(.+)\]", output, re.MULTILINE)) == sorted(self.names)
        return cost
