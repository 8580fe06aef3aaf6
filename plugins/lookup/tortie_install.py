"""Lays out, for one run, Kubespray's Calico role with our steps in the places of its calls of calicoctl.

This is one file because the override loads it through a link, outside any collection.
"""

from __future__ import annotations

import hashlib
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2
import yaml
from ansible import constants
from ansible.module_utils.common.yaml import SafeDumper, SafeLoader
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
name: tortie_install
short_description: Kubespray's Calico role without its calls of calicoctl
description:
  - For the Kubespray override alone. It reads the role's install.yml, and changes none of Kubespray's files.
author: [The Tortie contributors]
version_added: 1.1.0
options:
  _terms:
    description: The folder of Kubespray's Calico role, and the table of what Tortie's steps stand for.
    required: true
"""
RETURN = """
_raw:
  description: The role to run in its place as C(role), or else what Tortie does not know as C(unknown).
  type: list
  elements: dict
"""

Task = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
STEPS = ROOT / "kubespray/network_plugin/calico/tasks/steps.yml"
LARGEST_FILE = 1 << 20
CONDITIONS = {"when", "until", "failed_when", "changed_when", "that"}
KEYWORDS = CONDITIONS | {
    *("args", "become", "check_mode", "delay", "delegate_to", "ignore_errors", "loop", "loop_control", "name"),
    *("no_log", "register", "retries", "run_once", "tags", "vars", "with_items"),
}
JINJA = jinja2.Environment()
INCLUDES = ("include_tasks", "import_tasks")
# A field of JSON, YAML or a Jinja dict inside a template, with its value if that is a constant.
FIELD = re.compile(r"""(\w+)["']? *: *(?:"([^"'{}]*)"|'([^"'{}]*)'|(\w[\w./]*|\[[^{}]*\]))?""")
# What follows the program in a call that only reads.
LOOK = re.compile(r"get[\w -]*(\| grep -w \| wc -l)?")


class UnknownError(Exception):
    pass


def mirror(source: Path, copy: Path, *but: str) -> None:
    copy.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if entry.name not in but:
            (copy / entry.name).symlink_to(entry)


def read_text(file: Path) -> str:
    if file.stat().st_size > LARGEST_FILE:
        raise UnknownError(f"{file.name} is larger than 1 MiB")
    return file.read_text(encoding="utf-8-sig")


def read_nodes(file: Path) -> Any:
    return yaml.compose(read_text(file), SafeLoader)


def data_of(node: Any) -> Any:
    """Every scalar stays the text that it was written as."""
    return node and yaml.constructor.BaseConstructor().construct_document(node)


def read_tasks(file: Path) -> list[Task]:
    tasks = data_of(read_nodes(file)) or []
    if not isinstance(tasks, list) or not all(isinstance(task, dict) for task in tasks):
        raise UnknownError(f"{file.name} is no list of tasks")
    return [{key.removeprefix("ansible.builtin."): value for key, value in task.items()} for task in tasks]


def texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Every scalar, with the nearest key above it."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from texts(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from texts(item, key)
    else:
        yield key, str(value)


def names_in(template: str) -> set[str]:
    """The variables that a template reads, and the keys that it reads of a loop's item."""
    if "{" not in template:
        return set()
    tree = JINJA.parse(template)
    names = list(tree.find_all(jinja2.nodes.Name))
    keys = [key for key in tree.find_all(jinja2.nodes.Getattr) if getattr(key.node, "name", "") == "item"]
    read = {name.name for name in names} - {name.name for name in names if name.ctx != "load"}
    return read | {f"item.{key.attr}" for key in keys}


def fields_in(value: Any) -> Iterator[tuple[str, str]]:
    """The fields of an object that is written as YAML or as JSON, each with its constant value or ""."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key, item if isinstance(item, str) and "{" not in item else ""
            yield from fields_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from fields_in(item)
    else:
        yield from ((key, "".join(forms)) for key, *forms in FIELD.findall(str(value)))


class Stretch:
    """What one of a file's tasks does, together with the tasks in its blocks and in the files that it includes."""

    def __init__(self, task: Task, folder: Path, depth: int = 0) -> None:
        self.title = str(task.get("name", "a task"))
        self.actions: set[str] = set()
        self.reads: set[str] = set()
        self.sets: set[str] = set()
        self.commands: list[list[str]] = []
        self.other_commands: list[str] = []
        self.objects: list[str] = []
        self.fields: set[tuple[str, str, str]] = set()
        self.waits_for_etcd = "uri" in task and "etcd_access_addresses" in str(task["uri"])
        self._own_fields: list[tuple[str, str]] = []
        self._take(task, folder, depth)
        kinds = [value for key, value in self._own_fields if key == "kind"]
        self.objects += kinds
        self.fields |= {(kind, *field) for kind in kinds or [""] for field in self._own_fields if field[0] != "kind"}

    def _take(self, task: Task, folder: Path, depth: int) -> None:
        task = {key.removeprefix("ansible.builtin."): value for key, value in task.items()}
        inner = [child for part in ("block", "rescue", "always") for child in task.pop(part, [])]
        self.actions |= set(task) - KEYWORDS - set(INCLUDES)
        own = {**task.get("vars", {}), **task.get("set_fact", {})}
        self.sets |= {*task.get("set_fact", {}), task.get("register", "")} - {""}
        for value in own.values():
            self._own_fields += fields_in(value)
        for key, text in texts({key: value for key, value in task.items() if key != "name"}):
            self.reads |= names_in("{{" + text + "}}" if key in CONDITIONS else text) - set(task.get("vars", {}))
            if key in ("command", "shell", "cmd") and "calicoctl" in text:
                self.commands.append(re.sub(r"\{\{.*?\}\}|[\"']", "", text).split())
            elif key in ("command", "shell", "cmd", "argv"):
                self.other_commands.append(text)
        for key, text in texts({key: value for key, value in task.items() if key != "vars"}):
            if key == "stdin":
                self._own_fields += fields_in(text)
        for child in inner:
            self._take(child, folder, depth)
        for _, name in texts([task[key] for key in INCLUDES if key in task]):
            self._include(folder / name, depth)

    def _include(self, file: Path, depth: int) -> None:
        if depth > 8 or not file.is_file():
            raise UnknownError(f"the include of {file.name} can't be followed")
        for task in read_tasks(file):
            included = Stretch(task, file.parent, depth + 1)
            self.actions |= included.actions
            self.reads |= included.reads
            self.sets |= included.sets
            self.commands += included.commands
            self.other_commands += included.other_commands
            self.objects += included.objects
            self.fields |= included.fields


def unknown_in(stretch: Stretch, known: Mapping[str, Any], variables: set[str]) -> Iterator[str]:
    for action in sorted(stretch.actions - set(["uri"] if stretch.waits_for_etcd else known["actions"])):
        yield f"uses {action}"
    for name in sorted(stretch.reads - variables):
        yield f"reads {name}"
    for words in stretch.commands:
        if not LOOK.fullmatch(call := " ".join(words[1:])) and call not in known["commands"]:
            yield f"runs calicoctl {call}"
    for command in stretch.other_commands:
        yield f"runs {command}"
    for kind, key, value in sorted(stretch.fields):
        if f"{key}={value}".rstrip("=") not in (*known["every_kind"], *known["fields"].get(kind, ())):
            yield f"writes {kind or 'the field'} {key}{value and ': '}{value}"


def replaced_among(stretches: list[Stretch], read_elsewhere: set[str]) -> list[Stretch]:
    """The calls, the assertions on their results, and the facts that only those read."""
    calls = [stretch for stretch in stretches if stretch.commands or stretch.waits_for_etcd]
    results = {name for stretch in calls for name in stretch.sets}
    calls += [stretch for stretch in stretches if stretch.actions == {"assert"} and stretch.reads & results]
    facts = [stretch for stretch in stretches if stretch.actions == {"set_fact"} and stretch not in calls]
    needed = read_elsewhere.union(*(stretch.reads for stretch in stretches if stretch not in calls + facts))
    feeding = {name for stretch in calls for name in stretch.reads} - needed
    replaced = calls + [stretch for stretch in facts if stretch.sets <= feeding]
    kept = read_elsewhere.union(*(stretch.reads - stretch.sets for stretch in stretches if stretch not in replaced))
    if lost := kept & {name for stretch in replaced for name in stretch.sets}:
        raise UnknownError(f"other tasks need {', '.join(sorted(lost))}")
    return replaced


def places_of_steps(stretches: list[Stretch], known: Mapping[str, Any]) -> dict[int, str]:
    """Each step takes the place of the last task whose work it does."""
    last = {kind: place for place, stretch in enumerate(stretches) for kind, _, _ in stretch.fields if stretch.commands}
    places = {place: "wait" for place, stretch in enumerate(stretches) if stretch.waits_for_etcd}
    for step, kinds in known["steps"].items():
        if missing := [kind for kind in kinds if kind not in last]:
            raise UnknownError(f"no call of calicoctl writes {missing[0]}")
        places[max(last[kind] for kind in kinds)] = step
    if [places[place] for place in sorted(places) if places[place] != "wait"] != list(known["steps"]):
        raise UnknownError("it writes the peerings before the settings")
    return places


def spliced(role: Path, known: Mapping[str, Any]) -> str:
    install = role / "tasks/install.yml"
    stretches = [Stretch(task, install.parent) for task in read_tasks(install)]
    others = [*role.glob("templates/*"), *role.glob("handlers/*")]
    replaced = replaced_among(stretches, {word for file in others for word in re.findall(r"\w+", read_text(file))})
    ours = json.loads((ROOT / "plugins/plugin_utils/variables.json").read_text())["variables"]
    variables = set(known["variables"]).union(*ours.values(), *(stretch.sets for stretch in replaced))
    problems = [f'"{one.title}" {problem}' for one in replaced for problem in unknown_in(one, known, variables)]
    if problems:
        raise UnknownError("; ".join(problems[:5]))
    places = places_of_steps(stretches, known)
    if more := Counter(kind for stretch in replaced for kind in stretch.objects) - Counter(known["calls"]):
        raise UnknownError(f"one more call writes {', '.join(more)}")
    document = read_nodes(install)
    steps = {data_of(node)["name"]: node for node in read_nodes(STEPS).value}
    document.value = [
        steps[f"Tortie's {places[place]}"] if place in places else node
        for place, node in enumerate(document.value)
        if place in places or stretches[place] not in replaced
    ]
    return str(yaml.serialize(document, Dumper=SafeDumper, width=1 << 20))


def lay_out(role: Path, known: Mapping[str, Any]) -> dict[str, str]:
    try:
        install = spliced(role, known)
    except UnknownError as error:
        return {"unknown": str(error)}
    except (OSError, ValueError, TypeError, AttributeError, yaml.YAMLError, jinja2.TemplateError) as error:
        return {"unknown": f"it can't be read ({' '.join(str(error).split())})"}
    shadow = Path(tempfile.mkdtemp(prefix="tortie-", dir=constants.DEFAULT_LOCAL_TMP), "roles/network_plugin/calico")
    mirror(role, shadow, "tasks")
    mirror(role / "tasks", shadow / "tasks", "install.yml")
    (shadow / "tasks/install.yml").write_text(install, encoding="utf-8")
    return {"role": str(shadow)}


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **_: Any) -> list[dict[str, str]]:
        role, known = Path(terms[0]).resolve(), terms[1]
        # Ansible first asks while it reads the playbook, before any fork.
        memo = Path(constants.DEFAULT_LOCAL_TMP, f"tortie-install-{hashlib.sha256(bytes(role)).hexdigest()}")
        if not memo.exists():
            memo.write_text(json.dumps(lay_out(role, known)))
        return [json.loads(memo.read_text())]
