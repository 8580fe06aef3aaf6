"""The role calico_host_firewall, on the example of docs/firewall.md. The unit tests have its logic."""

import re

import yaml

from lab import ROOT, run_playbook

PAGE = (ROOT / "docs/firewall.md").read_text().replace("tortie.calico.", "")
VARIABLES, (PLAY,) = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.S))


def protect(store, tmp_path, args=(), **variables):
    """On an inventory without the group k8s_cluster, like Kubespray's sample."""
    access = {"calico_connection": store.connection, "calico_common_cni_config_dir": str(tmp_path)}
    inventory = {
        "all": {"vars": VARIABLES | access | variables},
        "kube_control_plane": {"hosts": {"cp1": None}},
        "kube_node": {"hosts": {"w1": {"kube_override_hostname": "w1.example.org", "ansible_port": 2222}}},
        "etcd": {"hosts": {"e1": {"ip": "192.0.2.50"}}},
    }
    return run_playbook([PLAY | {"become": False}], inventory, args=args)


def cluster(store):
    store.install_calico()
    store.add_node("cp1", ipv4="192.0.2.1/24", kube_labels={"node-role.kubernetes.io/control-plane": ""})
    store.add_node("w1.example.org", ipv4="192.0.2.2/24")
    return store


def admits(store, *flows):
    asked = [dict(zip(("node", "port", "peer"), flow, strict=True)) for flow in flows]
    return [flow["allowed"] for flow in store.run("calico_policy_info", flows=asked).ok()["flows"]]


def test_the_example_protects_the_nodes_once(store, tmp_path):
    empty = cluster(store).versions()
    assert "host-firewall-group-kube-node" in protect(store, tmp_path, ["--check", "--diff"]).ok(changed=True).output
    assert store.versions() == empty
    assert "WARNING" not in protect(store, tmp_path).ok(changed=True).output
    worker = "w1.example.org"
    assert admits(store, (worker, 443, "203.0.113.9"), (worker, 2222, "203.0.113.9")) == [True, True]
    assert admits(store, ("cp1", 9100, "10.9.0.1"), ("cp1", 9100, "192.0.2.50")) == [True, True]
    assert admits(store, ("cp1", 443, "203.0.113.9"), (worker, 9100, "203.0.113.9")) == [False, False]
    written = store.versions()
    protect(store, tmp_path).ok(changed=False)
    assert store.versions() == written


def test_ssh_is_kept_to_some_sources_only_if_this_run_is_among_them(etcd, tmp_path):
    empty = cluster(etcd).versions()
    narrow = {"calico_host_firewall_ssh_sources": ["10.8.0.0/24"], "calico_host_firewall_allow": {"k8s_cluster": [80]}}
    (refused,) = protect(etcd, tmp_path, **narrow).find(status="failed")
    assert refused.result["error_kind"] == "harmful"
    assert "calico_host_firewall_this_run" in refused.result["msg"]
    assert etcd.versions() == empty
    protect(etcd, tmp_path, calico_host_firewall_this_run=[{"port": 2222, "source": "10.8.0.5"}], **narrow).ok()
    assert admits(etcd, ("cp1", 2222, "10.8.0.9"), ("cp1", 2222, "10.7.0.9"), ("cp1", 80, "::2")) == [True, False, True]
