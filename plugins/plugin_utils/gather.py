"""Gathers the inventory document, whose form docs/architecture.md describes.

A host's values are those that it would see if it ran the current task, in one of Kubespray's own playbooks.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ansible import errors

Json = dict[str, Any]

TABLE: Json = json.loads(Path(__file__).with_name("variables.json").read_text())
VARIABLES: dict[str, list[str]] = TABLE["variables"]
CONNECTION = "calico_connection"
# Since ansible-core 2.19. Before, omit is a text that marks its place.
OMITTED = getattr(errors, "AnsibleValueOmittedError", ())
ABSENT = object()


def without(omit: object, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: without(omit, item) for key, item in value.items() if item != omit}
    if isinstance(value, list):
        return [without(omit, item) for item in value if item != omit]
    return value


class Gatherer:
    """Works in the fork that runs one task, so the groups that it adds are gone afterwards."""

    def __init__(self, task: Any, templar: Any, task_vars: Json) -> None:
        self.task = task
        self.task_vars = task_vars
        self.templar = templar.copy_with_new_env()
        self.manager = task.get_variable_manager()
        self.inventory = self.manager._inventory  # No public way leads there.
        self.groups = {
            name: list(task_vars["groups"][name])
            for names in TABLE["groups"].values()
            for name in names
            if name in task_vars["groups"]
        }
        self.current: str = task_vars["inventory_hostname"]
        self.runs_on: str = task.delegate_to or self.current
        self.play: list[str] = list(task_vars["ansible_play_hosts_all"])
        self.playing = {self.current, *self.play}
        self.batch: list[str] = list(task_vars["ansible_play_batch"])
        self.names: dict[str, str] = {}
        self.add_kubesprays_groups()
        self.shared = self.other_roles_parameters()
        self.seen_here = self.seen_by(self.current)
        self.stated_here = self.stated_for(self.current)

    def add_kubesprays_groups(self) -> None:
        listed = dict(self.groups)
        for made in TABLE["made_groups"]:
            known = set(listed.get(made["name"], []))
            wanted = dict.fromkeys(host for name in made["from"] for host in listed.get(name, []))
            if missing := [host for host in wanted if host not in known]:
                group = self.inventory.groups[self.inventory.add_group(made["name"])]
                self.inventory.groups["all"].add_child_group(group)
                for host in missing:
                    self.inventory.add_host(host, group.name)
                listed[group.name] = [*listed.get(group.name, []), *missing]

    def other_roles_parameters(self) -> Json:
        """What the play gives one role, such as calico_config, also counts for those that check its work."""
        own = self.task_vars.get("role_name")
        found: Json = {}
        for role in self.task.play.get_roles():
            name = role.get_name(include_role_fqcn=False)
            if name != own and name.startswith("calico_"):
                given = role.get_vars()
                found |= {key: given[key] for key in VARIABLES["cluster"] if key in given and key.startswith(name)}
        return {key: value for key, value in found.items() if key not in self.manager.extra_vars}

    def seen_by(self, name: str) -> Json:
        seen = self.manager.get_vars(play=self.task.play, host=self.inventory.get_host(name), task=self.task)
        return {**seen, **self.shared}

    def stated_for(self, name: str) -> Json:
        """A host's variables in any play."""
        return dict(self.manager.get_vars(host=self.inventory.get_host(name)))

    def from_play(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.seen_here.get(name, ABSENT) != self.stated_here.get(name, ABSENT)]

    def set_by_tasks(self, host: str) -> set[str]:
        """The names that set_fact and include_vars have given the host. No public way tells them from the others."""
        return {*self.manager._nonpersistent_fact_cache.get(host, ()), *self.manager._vars_cache.get(host, ())}

    def hosts_in(self, part: str) -> list[str]:
        return list(dict.fromkeys(host for group in TABLE["groups"][part] for host in self.groups.get(group, [])))

    def evaluate(self, variables: Json, name: str) -> Any:
        self.templar.available_variables = variables
        omit = variables.get("omit", ABSENT)
        try:
            value = self.templar.template(variables[name])
        except OMITTED:
            return ABSENT
        return ABSENT if value == omit else without(omit, value)

    def view(self, host: str, names: Iterable[str]) -> tuple[Json, dict[str, bool]]:
        """The host's variables, and those of `names` that a play which it is not in decides.

        Such a name maps to whether the inventory has it too.
        """
        seen = self.seen_here if host == self.current else self.seen_by(host)
        if host in self.playing:
            return seen, {}
        stated = self.stated_for(host)
        # The play overrides a value that the whole inventory shares, unless each host has its own by nature.
        own = {
            name: stated[name]
            for name in names
            if name in stated and (name in VARIABLES["host"] or stated[name] != self.stated_here.get(name, ABSENT))
        }
        return seen | own, {name: name in stated for name in names if name not in own}

    def entry(self, host: str, scopes: Iterable[str], model: Json | None = None) -> Json:
        names = [name for scope in scopes for name in VARIABLES[scope]]
        variables, borrowed = self.view(host, names)
        registered = self.manager._nonpersistent_fact_cache.get(host, ())
        self.names |= {str(name): host for name in variables.keys() - self.names.keys() if name not in registered}
        from_tasks = self.set_by_tasks(host).intersection(names)
        marks = {"shared": list(filter(borrowed.get, borrowed)), "from_tasks": sorted(from_tasks)}
        if model is not None:
            # Comparing a value from the vault decrypts it, and nearly all hosts share the very same object.
            given = [
                name
                for name in VARIABLES["cluster"]
                if name in variables and variables[name] is not model.get(name, ABSENT)
            ]
            marks["differs"] = [name for name in given if variables[name] != model.get(name, ABSENT)]
        entry: Json = {mark: dict.fromkeys(marked, True) for mark, marked in marks.items() if marked}
        for name in filter(variables.__contains__, names):
            try:
                layer, value = "borrowed" if name in borrowed else "values", self.evaluate(variables, name)
            except errors.AnsibleUndefinedVariable as error:
                layer, value = "unreadable", {"undefined": str(error).rpartition(": ")[2] or "it is undefined"}
            except Exception:  # A filter can raise anything, and its message may quote a secret.
                layer, value = "unreadable", {}
            if value is not ABSENT:
                entry.setdefault(layer, {})[name] = value
        return entry

    def connection(self) -> Any:
        """One from the play holds for every host. One from the inventory holds only for those that it is set on."""
        host = self.current if self.from_play([CONNECTION]) and self.seen_here.get(CONNECTION) else self.runs_on
        variables = self.view(host, [CONNECTION])[0] if self.inventory.get_host(host) else {}
        value = self.evaluate(variables, CONNECTION) if CONNECTION in variables else ABSENT
        return None if value is ABSENT or not value else value

    def every_member(
        self, scratch: Callable[[str], Path], to_json: Callable[[Json], str], *, in_depth: bool = False
    ) -> Json:
        """Walks the inventory once for a play. With serial, later batches evaluate only their own hosts again.

        `in_depth` adds each one's addresses, and where it differs from the host whose variables describe the cluster.
        """
        members = self.hosts_in("members") or self.play
        scopes = ["host", "address"] if in_depth else ["host"]
        model = self.seen_by((self.hosts_in("control_plane") or members)[0]) if in_depth else None
        batch = set(self.batch)
        if batch.issuperset(members):
            return {host: self.entry(host, scopes, model) for host in members}
        role = self.task._role
        given = self.task.get_vars() | self.task.get_include_params() | (role.get_role_params() if role else {})
        public = {name: value for name, value in given.items() if not name.startswith(("_calico_", "_tortie_"))}
        identity = repr((self.task.play._uuid, public, scopes, self.from_play(VARIABLES["host"])))
        file = scratch(f"hosts-{hashlib.sha256(identity.encode()).hexdigest()}")
        known = json.loads(file.read_text()) if file.exists() else {}
        due = [host for host in members if host in batch or host not in known]
        fresh = json.loads(to_json({host: self.entry(host, scopes, model) for host in due}))
        hosts: Json = known | fresh
        if any(known.get(host) != entry for host, entry in fresh.items()):
            unfinished = file.with_name(f"{file.name}-{os.getpid()}")
            unfinished.write_text(json.dumps(hosts))
            unfinished.replace(file)
        return hosts

    def results(self, name: str) -> Json:
        """What each host of the play has registered under that name, without Ansible's own objects."""
        found = {host: self.stated_for(host).get(name, {}) for host in self.play}
        return {
            host: {key: value for key, value in result.items() if isinstance(value, (str, bool, list))}
            for host, result in found.items()
        }

    def all_names(self) -> Json:
        """Of the hosts that were evaluated. Facts are left out: a node has one for each pod's interface."""
        members = set(self.hosts_in("members"))
        return {
            "variables": {name: host for name, host in self.names.items() if not name.startswith(("ansible_", "_"))},
            "groups": {
                name: next((host for host in hosts if host not in members), "")
                for name, hosts in self.task_vars["groups"].items()
                if hosts and name not in self.groups
            },
        }

    def document(self, members: Json | None, *, of_batch: bool = False) -> Json:
        """`members` comes from `every_member`, for a module that needs them all."""
        control_plane = self.hosts_in("control_plane")
        leading = [self.current, self.runs_on, *(control_plane or self.hosts_in("members") or self.play)[:1]]
        scopes: dict[str, set[str]] = {}
        for names, wanted in (
            (leading, set(VARIABLES)),
            (self.hosts_in("etcd") or control_plane, {"address"}),
            (self.hosts_in("reflectors"), {"host"}),
            (self.batch if of_batch else [], {"batch"}),
        ):
            for host in filter(self.inventory.get_host, names):
                scopes[host] = scopes.get(host, set()) | wanted
        hosts = dict(members or {})
        for host, wanted in scopes.items():
            known = hosts.get(host, {})
            more = self.entry(host, wanted - {"host"} if host in hosts else wanted)
            hosts[host] = {layer: known.get(layer, {}) | more.get(layer, {}) for layer in known | more}
        return {
            "current": self.current,
            "runs_on": self.runs_on,
            "play": self.play,
            "batch": self.batch,
            "limited": "ansible_limit" in self.task_vars,
            "groups": self.groups,
            "whole": members is not None,
            "hosts": hosts,
            "from_play": self.from_play(VARIABLES["host"]),
        }
