"""What Ansible does for a Python module, and a binary module must do for itself."""

import json
import subprocess

import pytest

from lab import LIBRARY, operations, run_module, run_playbook
from lab.modules import Run

BAD_NODE_OPTIONS = {
    "misspelt option": ({"lables": {"a": "b"}}, ["lables", "did you mean", "labels"]),
    "no name": ({"name": None}, ["name"]),
    "empty name": ({"name": ""}, ["name"]),
    "cluster ID that is no address": ({"route_reflector_cluster_id": "banana"}, ["banana", "IPv4"]),
    "cluster ID out of range": ({"route_reflector_cluster_id": "1.0.0.256"}, ["1.0.0.256"]),
    "cluster ID as a number": ({"route_reflector_cluster_id": 1}, ["cluster"]),
    "cluster ID in IPv6": ({"route_reflector_cluster_id": "2001:db8::1"}, ["IPv4"]),
    "cluster ID with a prefix": ({"route_reflector_cluster_id": "1.0.0.1/32"}, ["1.0.0.1/32"]),
    "empty cluster ID": ({"route_reflector_cluster_id": ""}, ["cluster", "unset"]),
    "float AS number": ({"as_number": 1.10}, ["as_number"]),
    "AS number out of range": ({"as_number": 2**32}, ["4294967296"]),
    "negative AS number": ({"as_number": -1}, ["-1"]),
    "set and unset": ({"as_number": 65001, "unset": ["as_number"]}, ["as_number", "unset"]),
    "unknown field to unset": ({"unset": ["tunnel"]}, ["tunnel", "ipv4_address"]),
    "bad label key": ({"labels": {"two words": "a"}}, ["two words"]),
    "bad label value": ({"labels": {"a": "x" * 64}}, ["label"]),
    "nested label": ({"labels": {"a": {"b": "c"}}}, ["label"]),
    "labels as a list": ({"labels": ["a"]}, ["labels"]),
    "boolean that is not one": ({"wait": "perhaps"}, ["wait"]),
    "zero timeout": ({"timeout": 0}, ["timeout"]),
    "timeout in words": ({"timeout": "soon"}, ["timeout"]),
    "timeout that is not a number": ({"timeout": "nan"}, ["timeout"]),
    "negative request timeout": ({"request_timeout": -1}, ["request_timeout"]),
    "unknown datastore": ({"datastore_type": "kubernets"}, ["kubernets", "kubernetes"]),
    "several problems": ({"wait": "perhaps", "timeout": "soon"}, ["wait", "timeout"]),
    "misspelt connection entry": ({"connection": {"kubconfig": "/x"}}, ["kubconfig", "kubeconfig"]),
}


@pytest.mark.parametrize("case", BAD_NODE_OPTIONS)
def test_bad_options_are_refused_before_any_connection(store, front_for, case):
    options, words = BAD_NODE_OPTIONS[case]
    front = front_for(store)
    run_module("calico_node", **{**front.connection, "name": "node-1", **options}).failure("invalid_argument", *words)
    assert not front.arrivals


def test_strings_are_coerced_as_ansible_sends_them(etcd):
    etcd.add_node("node-1", asNumber=65001, routeReflectorClusterID="224.0.0.1", kube_labels={})
    options = {"wait": "no", "timeout": "30", "validate_certs": "True", "unset": "as_number,route_reflector_cluster_id"}
    options |= {"etcd_endpoints": f"{etcd.url}, {etcd.url}", "labels": '{"rack": "a"}', "datastore_type": "etcd"}
    node = etcd.run("calico_node", name="node-1", **options).ok(changed=True)["resource"]
    assert (node["spec"]["bgp"], node["metadata"]["labels"]) == ({"ipv4Address": "192.0.2.10/24"}, {"rack": "a"})


def test_kubernetes_cores_aliases_work(kube, pki):
    aliases = {"ssl_ca_cert": pki.ca.cert, "cert_file": pki.admin.cert, "key_file": pki.admin.key, "verify_ssl": True}
    run_module("calico_version_check", host=kube.url, datastore_type="kdd", **aliases).ok()


def test_a_top_level_option_beats_its_entry_in_connection(etcd, front_for):
    unused = front_for(etcd)
    result = run_module("calico_version_check", connection=unused.connection, etcd_endpoints=[etcd.url]).ok()
    assert result["connection"]["endpoint"] == etcd.url
    assert not unused.arrivals


def test_internal_keys_of_a_later_ansible_are_ignored(etcd):
    etcd.run("calico_version_check", _ansible_something_new=[1]).ok()


@pytest.mark.parametrize("text", [b"", b"[]", b'{"name": ', b"name=node-1", b'{"name": "\xff"}', b"\0"])
def test_arguments_that_are_not_a_json_object_still_get_a_result(text):
    Run("calico_node", text, {}).result().failure("invalid_argument")


def test_arguments_come_from_standard_input_and_name_the_module(etcd):
    arguments = {**etcd.connection, "_ansible_module_name": "tortie.calico.calico_version_check"}
    done = subprocess.run(
        [LIBRARY / "tortie", "-"], input=json.dumps(arguments).encode(), capture_output=True, check=True
    )
    assert json.loads(done.stdout)["installed"] is False


def test_without_arguments_a_module_prints_its_usage():
    done = subprocess.run([LIBRARY / "calico_node"], capture_output=True, text=True, check=False)
    assert "usage" in (done.stdout + done.stderr).lower()
    assert "route_reflector_cluster_id" in done.stdout + done.stderr


def test_the_trace_comes_only_at_the_highest_verbosity(front):
    operation = operations.WRITES["node"]
    trace = operation.run(front.connection, verbosity=4).ok()["trace"]
    assert [entry["method"] for entry in trace] == [request.method for request in front.requests]
    assert all(entry["url"].startswith(front.url) and entry["status"] and entry["seconds"] >= 0 for entry in trace)
    assert "trace" not in operation.run(front.connection, verbosity=3).ok()


def test_ansible_runs_the_modules_without_the_plugin(seeded):
    node = {"calico_node": {"name": "node-1", "as_number": "{{ 65001 | int }}", **seeded.connection}}
    patch = {"definition": {"kind": "BGPPeer", "metadata": {"name": "ghost"}}, "state": "patched", **seeded.connection}
    tasks = [{**node, "check_mode": True}, node, node, {"calico_resource": patch}]
    plays = [{"hosts": "all", "gather_facts": False, "tasks": tasks}]
    run = run_playbook(plays, args=["--diff", "-vvvv"], env={"ANSIBLE_ACTION_PLUGINS": "/nonexistent"}).ok()
    assert [task.status for task in run.tasks] == ["changed", "changed", "ok", "ok"]
    assert "AnsiballZ_calico_node" in run.output
    assert any(line.startswith("+") and "65001" in line for line in run.output.splitlines())
    assert "[WARNING]: BGPPeer ghost" in run.output
