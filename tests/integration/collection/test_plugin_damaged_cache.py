"""A cached executable that is damaged at the same size. Each host has a cache of its own, and one kind of damage."""

import hashlib
import os

import pytest

from lab import LIBRARY, run_playbook


def script(body):
    return lambda intact: f"#!/bin/sh\n{body}\nexit\n".encode().ljust(len(intact), b"#")


BEFORE_READING = {
    "zeroed": lambda intact: bytes(len(intact)),
    "other_machine": lambda intact: intact[:18] + b"\xff\xff" + intact[20:],
    "entry_point": lambda intact: intact[:24] + bytes(8) + intact[32:],
    "garbage": script("echo '{garbage'"),
    "hang": script("exec sleep 3600"),
}
AFTER_READING = {
    "late_crash": script("cat >/dev/null; kill -SEGV $$"),
    "late_garbage": script("cat >/dev/null; printf '\\377{'"),
    "false_failure": script("""cat >/dev/null; echo '{"failed": true}'; exit 1"""),
}
DAMAGE = BEFORE_READING | AFTER_READING


@pytest.fixture
def run_damaged(tmp_path):
    def run(task, damages):
        """Returns each host's task, once its cache is seen to be mended."""
        packaged = LIBRARY.glob(f"tortie-{os.uname().machine}")
        intact = max([*packaged, LIBRARY / "tortie"], key=lambda path: path.stat().st_mtime_ns).read_bytes()
        files = {name: tmp_path / name / f"v1-{os.getuid()}" / hashlib.sha256(intact).hexdigest() for name in damages}
        for name, file in files.items():
            file.parent.mkdir(mode=0o700, parents=True)
            file.write_bytes(damages[name](intact))
            file.chmod(0o700)
        hosts = {name: {"tortie_cache": str(tmp_path / name)} for name in damages}
        plays = [{"hosts": "all", "gather_facts": False, "tasks": [{**task, "ignore_errors": True}]}]
        result = run_playbook(plays, {"all": {"hosts": hosts}}).ok()
        assert [name for name, file in files.items() if file.read_bytes() != intact] == []
        return {task.host: task for task in result.tasks}

    return run


def test_a_task_that_only_reads_succeeds(run_damaged):
    tasks = run_damaged({"calico_host_info": {"paths": ["/etc/passwd"]}}, DAMAGE)
    outcomes = {host: (task.status, task.result.get("existing")) for host, task in tasks.items()}
    assert outcomes == dict.fromkeys(DAMAGE, ("ok", ["/etc/passwd"]))


def test_a_write_that_is_still_to_do_is_a_change(run_damaged, etcd):
    damages = {name: DAMAGE[name] for name in ("entry_point", "late_crash")}
    for name in damages:
        etcd.add_node(name.replace("_", "-"))
    node = {**etcd.connection, "name": "{{ inventory_hostname | replace('_', '-') }}", "as_number": 65001}
    tasks = run_damaged({"calico_node": node}, damages)
    assert [task.status for task in tasks.values()] == ["changed"] * 2


def test_nothing_to_do_is_believed_only_if_the_damaged_one_cannot_have_written(run_damaged, etcd):
    etcd.add_node("n1", asNumber=65001)
    etcd.add_node("n2")
    damages = {"entry_point": DAMAGE["entry_point"], "wrote": script(f"{LIBRARY}/tortie - >/dev/null; kill -SEGV $$")}
    node = {**etcd.connection, "name": "{{ 'n2' if inventory_hostname == 'wrote' else 'n1' }}", "as_number": 65001}
    tasks = run_damaged({"calico_node": node}, damages)
    assert tasks["entry_point"].status == "ok"
    assert (tasks["wrote"].status, tasks["wrote"].result["changed"]) == ("ignored", True)
    assert "may have made that change" in tasks["wrote"].result["msg"]
