"""What a task relies on, with and without the cache, on each release of Ansible and under Mitogen."""

import json
import re

import pytest

from lab import resource
from lab.releases import KUBESPRAYS, NEWEST, RELEASES, Collection, mitogen_env

TEMPLATE = "{{ 6 * 7 }}"
STACKS = [*((release, "linear") for release in RELEASES), (KUBESPRAYS, "mitogen"), (NEWEST, "mitogen")]


@pytest.mark.parametrize(("release", "strategy"), STACKS)
def test_a_task_behaves_like_any_modules(etcd, tmp_path, release, strategy):
    etcd.add_node("n1")
    peer = resource("BGPPeer", "tor", {"peerIP": "192.0.2.1", "asNumber": 65000})
    peer["metadata"]["annotations"] = {"note": TEMPLATE}
    etcd.put(peer)
    later = resource("BGPPeer", "later", {"peerIP": "192.0.2.2", "asNumber": 65000})

    def label(value, **keywords):
        arguments = {**etcd.connection, "name": "n1", "labels": "{{ {inventory_hostname: value} }}"}
        return {"tortie.calico.calico_node": arguments, "vars": {"value": value}, **keywords}

    tasks = {
        "read": {"tortie.calico.calico_resource_info": {**etcd.connection, "kind": "bgpp"}, "register": "read"},
        "show": {"ansible.builtin.debug": {"msg": "{{ read.resources[0].metadata.annotations.note }}"}},
        "quiet": label("not-for-the-log", no_log=True),
        "background": label("written", **{"async": 120, "poll": 1}, ignore_errors=True),
        "predict": label("predicted", check_mode=True, diff=True),
        "warn": {
            "tortie.calico.calico_resource": {**etcd.connection, "definition": later, "state": "patched"},
        },
        "refuse": {"tortie.calico.calico_node": {"nme": "n1"}, "ignore_errors": True},
    }
    hosts = {"cached": {}, "plain": {"tortie_cache": False}}
    plays = [{"hosts": "all", "gather_facts": False, "tasks": [{"name": name, **task} for name, task in tasks.items()]}]
    env = mitogen_env() if strategy == "mitogen" else {}

    run = Collection.lay_out(tmp_path).play(plays, {"all": {"hosts": hosts}}, release=release, env=env, args=["-v"])

    run.ok()
    assert [task.result["msg"] for task in run.find("show")] == [TEMPLATE] * 2
    assert len(run.find("quiet", status="changed")) == 2
    assert "not-for-the-log" not in run.output.split("TASK [background]")[0]
    assert ["predicted" in json.dumps(task.result["diff"]) for task in run.find("predict")] == [True] * 2
    stored = [etcd.get("Node", "n1")["metadata"]["labels"][host] for host in hosts]
    if strategy == "mitogen":
        assert ["strategy: linear" in task.result["msg"] for task in run.find("background")] == [True] * 2
        assert stored == ["not-for-the-log"] * 2
    else:
        assert len(run.find("background", status="changed")) == 2
        assert stored == ["written"] * 2
    assert re.search(r"\[WARNING\]: [^[]*later", run.output)
    assert [task.result["error_kind"] for task in run.find("refuse", status="ignored")] == ["invalid_argument"] * 2
    assert strategy == "mitogen" or "DEPRECATION" not in run.output
