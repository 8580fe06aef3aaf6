"""The role calico_host_firewall, on the example of docs/firewall.md. The unit tests have its logic."""

import re

import pytest
import yaml

from lab import ROOT, resource, run_playbook
from lab.bgp.network import require_namespaces
from lab.felix.kernel import through_felix
from lab.felix.layout import Flow, address, family_of
from lab.tools import paths_from

PAGE = (ROOT / "docs/firewall.md").read_text().replace("tortie.calico.", "")
VARIABLES, (PLAY,) = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.S))
WORKER = {"kube_override_hostname": "w1.example.org", "ansible_port": 2222}


def protect(store, tmp_path, args=(), groups=(), role=PLAY["roles"][0], **variables):
    """On an inventory without the group k8s_cluster, like Kubespray's sample."""
    access = {"calico_connection": store.connection, "calico_common_cni_config_dir": str(tmp_path)}
    inventory = {
        "all": {"vars": VARIABLES | access | variables},
        "kube_control_plane": {"hosts": {"cp1": None}},
        "kube_node": {"hosts": {"w1": WORKER}},
        "etcd": {"hosts": {"e1": {"ip": "192.0.2.50"}}},
    }
    return run_playbook([PLAY | {"become": False, "roles": [role]}], inventory | dict(groups), args=args)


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


def test_a_port_that_only_one_host_has_is_guarded_too(etcd, tmp_path):
    """The first host of each group is on 22, which Felix keeps open."""
    before = cluster(etcd).versions()
    workers = {"w0": None, "w1": WORKER}
    result = protect(etcd, tmp_path, groups={"kube_node": {"hosts": workers}}, calico_host_firewall_ssh_sources=[])
    (refused,) = result.find(status="failed")
    assert [each["msg"].split(". On ")[1].split(" from ")[0] for each in refused.result["findings"]] == [
        "w1.example.org, TCP 2222"
    ]
    assert etcd.versions() == before


def test_such_a_port_is_guarded_for_the_source_of_the_session(etcd):
    rules = [{"action": "Deny", "protocol": "TCP", "destination": {"ports": [2222]}}, {"action": "Allow"}]
    definition = [
        resource("HostEndpoint", "cp1", {"node": "cp1", "interfaceName": "*"}),
        resource("GlobalNetworkPolicy", "most", {"ingress": rules, "egress": rules[1:]}),
    ]

    def findings(node):
        login = {"is_ssh": True, "noted": [{"port": 2222, "nodes": [node]}]}
        session = {"SSH_CONNECTION": "203.0.113.9 50000 192.0.2.1 22"}
        told = etcd.run("calico_policy_info", definition=definition, _ansible_tortie_login=login, env=session)
        return [each["msg"] for each in told.ok()["findings"]]

    cluster(etcd)
    assert "TCP 2222 from 203.0.113.9" in findings("cp1")[0]
    assert findings("w1.example.org") == []


def test_lists_in_the_variables_of_one_group_are_refused(etcd, tmp_path):
    before = cluster(etcd).versions()
    workers = {"hosts": {"w1": WORKER}, "vars": {"calico_host_firewall_allow": {"kube_node": [8080]}}}
    (refused,) = protect(etcd, tmp_path, ["--limit=cp1"], groups={"kube_node": workers}).find(status="failed")
    assert "calico_host_firewall_allow is not the same for 'w1' as for 'cp1'" in refused.result["msg"]
    assert etcd.versions() == before


def test_a_node_to_come_is_admitted_and_one_host_can_go_without(etcd, tmp_path):
    workers = {"w1": WORKER | {"calico_host_firewall_state": "absent"}, "w2": {"ip": "192.0.2.3"}}
    protect(cluster(etcd), tmp_path, ["--limit=cp1,w1"], groups={"kube_node": {"hosts": workers}}).ok(changed=True)
    assert etcd.names("HostEndpoint") == ["cp1-firewall"]
    assert admits(etcd, ("cp1", 7946, "192.0.2.3"), ("cp1", 7946, "192.0.2.4")) == [True, False]


def test_closing_the_failsafe_ports_is_held_against_this_runs_port(etcd, tmp_path):
    """5473 is one of them."""
    hosts = {"kube_control_plane": {"hosts": {"cp1": {"ansible_port": 5473}}}, "kube_node": {}}
    protect(cluster(etcd), tmp_path, groups=hosts, calico_host_firewall_ssh_port=22).ok(changed=True)
    closed = {"calico_config_felix": {"failsafeInboundHostPorts": []}, "calico_on_harm": "fail"}
    (refused,) = protect(etcd, tmp_path, groups=hosts, role="calico_config", **closed).find(status="failed")
    assert "TCP 5473" in refused.result["msg"]


def test_a_real_felix_admits_what_the_example_says(etcd, tmp_path):
    felixes = paths_from("CALICO_FELIX")
    if not felixes:
        pytest.skip("CALICO_FELIX is not set")
    require_namespaces()
    etcd.put(resource("ClusterInformation", "default", {"calicoVersion": "v3.32.1", "datastoreReady": True}))
    etcd.put(resource("FelixConfiguration", "default", {"failsafeInboundHostPorts": []}))
    for name in ("n1", "n2"):
        bgp = {"ipv4Address": f"{address(name)}/24", "ipv6Address": f"{address(name, family=6)}/64"}
        etcd.put(resource("Node", name, {"bgp": bgp}))
    variables = {
        "groups": {
            "kube_control_plane": {"hosts": {"n1": {"access_ip": "10.1.0.1"}}},
            "kube_node": {"hosts": {"n2": None}},
        },
        "calico_host_firewall_networks": {"monitoring": ["198.51.100.4/31", "2001:db8:f::6"]},
    }

    def into(host, port, source="203.0.113.9", protocol="TCP"):
        return Flow("outside", source, host, address(host, family=family_of(source)), protocol, port)

    admitted = [
        *(into("n2", port) for port in (22, 443, 10256)),
        into("n1", 6443),
        into("n1", 9100, "198.51.100.4"),
        into("n1", 9100, "2001:db8:f::6"),
        into("n2", 8005, "198.51.100.6", "UDP"),
        Flow("n1", "2001:db8::1", "n2", "2001:db8::2", "TCP", 10250),
        Flow("n1", "10.1.0.1", "n2", "10.1.0.2", "TCP", 10250),
        Flow("n2", "127.0.0.1", "n2", "127.0.0.1", "TCP", 10248),
        Flow("n2", "192.0.2.2", "outside", "203.0.113.9", "UDP", 53),
        Flow("outside", "fe80::50", "n2", "ff02::1", "advertisement", link="eth0"),
    ]
    closed = [
        *(into("n1", port) for port in (443, 2379)),
        into("n2", 6443),
        into("n1", 9100, "198.51.100.6"),
        into("n1", 9100, "2001:db8:f::7"),
        into("n2", 8005, protocol="UDP"),
    ]
    for state in ("staged", "present"):
        protect(etcd, tmp_path, calico_host_firewall_state=state, **variables).ok(changed=True)
        working = through_felix(felixes[0], etcd, admitted + closed, discovery=True)
        assert working == [True] * len(admitted) + [state == "staged"] * len(closed)
