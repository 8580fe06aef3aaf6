"""The lab itself: the other tests prove nothing if it is wrong."""

import base64
import json
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from lab import ROOT, attach, planted, resource, run_playbook
from lab.leaks import assert_no_secret
from lab.process import wait_until


def listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def lab_command(*words, stdin=""):
    return subprocess.run([ROOT / "scripts/lab", *words], input=stdin, capture_output=True, text=True, check=False)


def test_versions_move_with_a_write_and_reset_removes_everything(store):
    store.add_node("node-1", asNumber=65001, labels={"rack": "a"})
    store.put(resource("BGPPeer", "router", {"peerIP": "192.0.2.1", "asNumber": 65000}))
    store.put(resource("NetworkSet", "nets", {"nets": ["192.0.2.0/24"]}, namespace="team"))
    assert store.get("Node", "node-1")["spec"]["bgp"] == {"ipv4Address": "192.0.2.10/24", "asNumber": 65001}
    before = store.versions()
    assert len(before) == 3

    store.edit_raw("BGPPeer", "router", lambda peer: peer["spec"].update(asNumber=65002))
    assert len(store.versions().items() - before.items()) == 1

    store.reset()
    assert store.versions() == {}
    assert store.get("Node", "node-1") is None


def test_the_scan_finds_planted_secrets(pki):
    key = pki.admin.key.read_text()
    for leak in (planted(), json.dumps(key), key.splitlines()[1], base64.b64encode(key.encode()).decode()):
        with pytest.raises(AssertionError, match="printed a secret"):
            assert_no_secret(f"before {leak} after", "the test")
    assert_no_secret(pki.admin.cert.read_text(), "the test")


def test_a_playbook_run_is_recorded_and_scanned():
    def play(message):
        return [{"hosts": "all", "gather_facts": False, "tasks": [{"name": "Speak", "debug": {"msg": message}}]}]

    (task,) = run_playbook(play("hello")).ok(changed=False).find("Speak")
    assert task.result["msg"] == "hello"
    with pytest.raises(AssertionError, match="printed a secret"):
        run_playbook(play(planted()))


def test_the_command_line_starts_fills_and_stops_a_datastore(tmp_path):
    state = tmp_path / "state"
    url = json.loads(lab_command("up", state, "--datastore=etcd", "--lifetime=120").stdout)["etcd"]["url"]
    try:
        lab_command("put", state, "-", stdin=json.dumps([resource("Node", "node-1")])).check_returncode()
        assert list(json.loads(lab_command("get", state, "Node").stdout)["etcd"]) == ["node-1"]
        assert attach(state)["etcd"].names("Node") == ["node-1"]
    finally:
        lab_command("down", state).check_returncode()
    assert not listening(url)
    assert not state.exists()
    lab_command("down", state).check_returncode()


def test_a_forgotten_lab_stops_by_itself(tmp_path):
    url = json.loads(lab_command("up", tmp_path / "state", "--datastore=etcd", "--lifetime=0.2").stdout)["etcd"]["url"]
    wait_until(lambda: not listening(url), "etcd to stop", 30)


def test_a_folder_that_the_lab_did_not_make_is_left_alone(tmp_path):
    (tmp_path / "notes").touch()
    assert "not empty" in lab_command("up", tmp_path, "--datastore=etcd").stderr
    lab_command("down", tmp_path).check_returncode()
    assert (tmp_path / "notes").exists()
