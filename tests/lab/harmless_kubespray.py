"""Copies of a real Kubespray that can be listed, or run without changing this machine."""

import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import yaml

from .client import Json

# All that a harmless copy may do, besides calling the lab through calicoctl.sh. Every other task becomes a marker.
HARMLESS = {
    "debug",
    "group_by",
    "import_role",
    "import_tasks",
    "include_role",
    "include_tasks",
    "include_vars",
    "set_fact",
}
KEYWORDS = {
    *("args", "become", "changed_when", "check_mode", "delay", "delegate_facts", "delegate_to", "environment"),
    *("failed_when", "ignore_errors", "listen", "loop", "loop_control", "name", "no_log", "notify", "register"),
    *("retries", "run_once", "tags", "until", "vars", "when"),
}
SECTIONS = ("block", "rescue", "always")
PLAY_SECTIONS = ("pre_tasks", "tasks", "post_tasks", "handlers")
CALLED_BY_SHORT_NAME = (
    "ansible.posix.sysctl",
    "community.general.ini_file",
    "community.general.modprobe",
    "community.general.zypper",
)
CALICOCTL_CALL = re.compile(r"\{\{ bin_dir \}\}/calicoctl\.sh (apply|get|label|patch|replace)\b[^;&>`$]*")


def listable_copy(source: Path, folder: Path) -> Path:
    """The tree as it is, beside empty modules in place of the collections that it names. Never run this one."""
    tree = folder / "kubespray"
    tree.symlink_to(source)
    text = "\n".join(path.read_text() for path in (source / "roles").rglob("*.y*ml"))
    named = re.findall(r"^[ -]*((?:community|ansible|kubernetes)\.(?!builtin)\w+\.\w+):", text, re.MULTILINE)
    for module in {*named, *CALLED_BY_SHORT_NAME}:
        namespace, collection, name = module.split(".")
        stub = folder / f"collections/ansible_collections/{namespace}/{collection}/plugins/modules/{name}.py"
        stub.parent.mkdir(parents=True, exist_ok=True)
        stub.touch()
    return tree


def harmless_copy(source: Path, folder: Path) -> Path:
    """The real plays, role graph, defaults and call sites. The Calico role keeps its logic and calicoctl calls."""
    tree = folder / "kubespray"
    for part in ("playbooks", "roles"):
        shutil.copytree(source / part, tree / part, ignore=shutil.ignore_patterns("molecule", "library", "*.py"))
    for path in source.glob("*.yml"):
        if "import_playbook" in path.read_text():
            shutil.copy(path, tree)
    for path in _task_files(tree):
        _write(path, _harmless_tasks(path.relative_to(tree / "roles").as_posix(), path))
    for path in _playbooks(tree):
        _write(path, [_harmless_play(play) for play in _read(path)])
    _audit(tree)
    return tree


def calico_alone(source: Path, folder: Path) -> Path:
    """A harmless copy without its markers, whose calico.yml has only the two plays that configure Calico."""
    tree = harmless_copy(source, folder)
    for path in _task_files(tree):
        _write(path, _without_markers(_read(path)))
    defaults = next(tree.glob("roles/kubespray?defaults")).name
    roles = {"k8s_cluster": "network_plugin", "calico_rr": "network_plugin/calico/rr"}
    plays = [{"name": role, "hosts": hosts, "roles": [defaults, role]} for hosts, role in roles.items()]
    _write(tree / "playbooks/calico.yml", [play | {"gather_facts": False, "any_errors_fatal": True} for play in plays])
    return tree


def _without_markers(tasks: list[Json]) -> list[Json]:
    kept = [task | {part: _without_markers(task[part]) for part in SECTIONS if part in task} for task in tasks]
    return [task for task in kept if task.get("debug") != {"msg": "marker"}]


def _read(path: Path) -> list[Json]:
    # No facts are gathered, and an inventory can stand in only for their older names.
    text = re.sub(r"ansible_facts\['(\w+)'\]", r"ansible_\1", path.read_text())
    return yaml.load(text, yaml.CSafeLoader) or []


def _write(path: Path, document: list[Json]) -> None:
    # No folded lines: the override searches the text of install.yml.
    path.write_text(yaml.safe_dump(document, sort_keys=False, width=math.inf))


def _task_files(tree: Path) -> list[Path]:
    roles = tree / "roles"
    return [path for path in roles.rglob("*.y*ml") if {"tasks", "handlers"} & set(path.relative_to(roles).parts)]


def _playbooks(tree: Path) -> list[Path]:
    return [*tree.glob("*.yml"), *tree.glob("playbooks/*.yml")]


def _leaves(tasks: list[Json]) -> Iterator[Json]:
    for task in tasks:
        if "block" in task:
            yield from _leaves([child for section in SECTIONS for child in task.get(section, [])])
        else:
            yield task


def _is_harmless(task: Json) -> bool:
    actions = [key for key in task if key not in KEYWORDS and not key.startswith("with_")]
    if len(actions) != 1:
        return False
    action, arguments = actions[0].removeprefix("ansible.builtin."), task[actions[0]]
    if action in ("command", "shell"):
        command = arguments.get("cmd", "") if isinstance(arguments, dict) else arguments
        return bool(CALICOCTL_CALL.fullmatch(command.strip()))
    # The override knows Kubespray's wait for the lab's etcd, and its checks of the pools, by what they are.
    if action == "uri":
        return arguments["url"].startswith("{{ etcd_access_addresses.") and "method" not in arguments
    return action in HARMLESS or (action == "assert" and "calico_conf" in str(task.get("when")))


def _harmless_tasks(name: str, path: Path) -> list[Json]:
    if re.match(r"network_plugin/(tasks/|calico/(rr/)?tasks/)|dynamic_groups/|remove-node/post-remove/", name):
        tasks = _read(path)
        gone = [task["register"] for task in _leaves(tasks) if "register" in task and not _is_harmless(task)]
        return _with_markers(tasks, re.compile(r"\b(" + "|".join(["item", *gone]) + r")\b"))
    if name in ("kubernetes/preinstall/tasks/main.yml", "reset/tasks/main.yml"):
        return [task for task in _read(path) if "network_plugin/" in str(task.get("include_role"))]
    return []


def _with_markers(tasks: list[Json], unknown: re.Pattern[str]) -> list[Json]:
    """A marker keeps the conditions that don't need a loop's item or the result of another marker."""
    kept = []
    for task in tasks:
        if "block" in task:
            kept.append(task | {part: _with_markers(task[part], unknown) for part in SECTIONS if part in task})
        elif _is_harmless(task):
            kept.append(task)
        else:
            conditions = task.get("when", [])
            conditions = conditions if isinstance(conditions, list) else [conditions]
            marker = {key: task[key] for key in ("name", "tags", "run_once", "register") if key in task}
            kept.append(marker | {"debug": {"msg": "marker"}, "when": [c for c in conditions if not unknown.search(c)]})
    return kept


def _harmless_play(play: Json) -> Json:
    if "hosts" not in play:
        return play
    tasks = [task for task in play.get("tasks", []) if "group_by" in task]
    return {key: value for key, value in play.items() if key not in PLAY_SECTIONS} | {
        "gather_facts": False,
        "tasks": tasks,
    }


def _audit(tree: Path) -> None:
    """Reads back what was written, so that a fault above can't let a real task through."""
    lists = [(path, _read(path)) for path in _task_files(tree)]
    for path in _playbooks(tree):
        lists += [(path, play.get(section, [])) for play in _read(path) for section in PLAY_SECTIONS]
    for path, tasks in lists:
        for task in _leaves(tasks):
            assert _is_harmless(task), f"{path}: {task}"
