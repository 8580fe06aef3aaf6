"""The guard against lockouts, and calico_policy_info, on real datastores. The unit tests have the logic."""

import re

import pytest
import yaml

from lab import ROOT, resource, run_playbook
from lab.sshd import Sshd

SESSION = {"SSH_CONNECTION": "203.0.113.9 50000 192.0.2.1 2222"}
CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
ENDPOINT = resource("HostEndpoint", "n2", {"node": "n2", "interfaceName": "*"})


def cluster(store):
    store.install_calico()
    store.add_node("n1", ipv4="192.0.2.1/24", kube_labels=CONTROL_PLANE)
    store.add_node("n2", ipv4="192.0.2.2/24")
    return store


def policy(name, *ingress, **more):
    return resource("GlobalNetworkPolicy", name, {"ingress": list(ingress), "egress": [{"action": "Allow"}], **more})


def on_port(action, port, **more):
    return {"action": action, "protocol": "TCP", "destination": {"ports": [port]}, **more}


def all_but(port):
    return policy("most", on_port("Deny", port), {"action": "Allow"})


def blocked(result):
    return sorted(re.match(r"Host policy \w+ (?:block )?(.*?)\. On ", each["msg"])[1] for each in result["findings"])


def would_block(store, definition, **options):
    return blocked(store.run("calico_policy_info", definition=definition, **options).ok(changed=False))


@pytest.mark.parametrize("check", [False, True])
def test_a_lockout_is_refused_before_the_first_write(store, check):
    before = cluster(store).versions()
    harmless = resource("GlobalNetworkSet", "first", {"nets": ["192.0.2.0/24"]})
    result = store.run("calico_resource", definition=[harmless, ENDPOINT], env=SESSION, check_mode=check)
    result.failure("harmful", "TCP 2222 from 203.0.113.9", "HostEndpoint n2", "ports: [2222]")
    assert blocked(result) == ["the kubelet from the control plane on n2", "this run's ssh on n2"]
    assert store.versions() == before


def test_policies_are_written_before_their_endpoint_and_deleted_after_it(store):
    before = cluster(store).versions()
    both = [ENDPOINT, all_but(80)]
    assert store.run("calico_resource", definition=both, env=SESSION).ok(changed=True)["findings"] == []
    store.run("calico_resource", definition=all_but(80), state="absent").failure("harmful", "kubelet")
    assert store.run("calico_resource", definition=both[::-1], state="absent").ok(changed=True)["findings"] == []
    assert store.versions() == before


def test_pruning_is_judged_before_anything_is_written(store):
    cluster(store).run("calico_resource", definition=[ENDPOINT, all_but(80)], owner="git").ok()
    before = store.versions()
    kept = [ENDPOINT, resource("GlobalNetworkSet", "new", {"nets": []})]
    store.run("calico_resource", definition=kept, owner="git", prune=True).failure("harmful", "kubelet")
    assert store.versions() == before


def test_on_harm_governs_it(store):
    cluster(store)
    assert store.run("calico_resource", definition=ENDPOINT, on_harm="ignore", check_mode=True).ok()["findings"] == []
    warned = store.run("calico_resource", definition=ENDPOINT, on_harm="warn").ok(changed=True)
    assert "Harmful change (lockout)" in warned["warnings"][0]
    assert blocked(store.run("calico_policy_info").ok()) == ["the kubelet from the control plane on n2"]

    closed = resource("FelixConfiguration", "default", {"failsafeInboundHostPorts": []})
    store.run("calico_resource", definition=closed, on_harm="fail").failure("harmful", "TCP 22 from")
    assert "lockout" in store.run("calico_resource", definition=closed).ok(changed=True)["warnings"][0]


def test_the_options_name_what_must_stay_open(etcd):
    definition = [ENDPOINT, policy("most", on_port("Deny", 80, source={"nets": ["10.1.2.3/32"]}), {"action": "Allow"})]
    cluster(etcd)
    assert would_block(etcd, definition, keep_open=[{"port": 80, "source": "10.0.0.0/8"}]) == ["keep_open[0] on n2"]
    assert would_block(etcd, definition, keep_open=[{"port": 80, "source": "10.2.0.0/16"}]) == []
    assert would_block(etcd, definition, keep_open=[{"port": 80, "protocol": "udp"}]) == []
    assert would_block(etcd, definition, keep_open=[{"port": 80, "nodes": ["n1"]}]) == []
    assert would_block(etcd, definition, ssh=[{"port": 80}]) == ["ssh on n2"]
    assert would_block(etcd, [ENDPOINT, all_but(2222)], ssh=[], env=SESSION) == []


def test_kubernetes_tells_where_its_parts_listen(kube):
    def serve(namespace, service, address, port):
        backends = {
            "metadata": {"name": service, "labels": {"kubernetes.io/service-name": service}},
            "addressType": "IPv4",
            "endpoints": [{"addresses": [address]}],
            "ports": [{"port": port}],
        }
        path = f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices"
        kube.client.call("POST", path, backends).json()
        return f"{path}/{service}"

    cluster(kube)
    assert [would_block(kube, [ENDPOINT, all_but(port)]) for port in (8443, 5999, 12379)] == [[], [], []]
    settings = yaml.safe_dump({"etcd": {"external": {"endpoints": ["https://192.0.2.2:12379"]}}})
    maps = "/api/v1/namespaces/kube-system/configmaps"
    kube.client.call("POST", maps, {"metadata": {"name": "kubeadm-config"}, "data": {"ClusterConfiguration": settings}})
    made = [serve("default", "kubernetes", "192.0.2.2", 8443), serve("kube-system", "calico-typha", "192.0.2.2", 5999)]
    try:
        assert "the API server on n2" in would_block(kube, [ENDPOINT, all_but(8443)])
        assert would_block(kube, [ENDPOINT, all_but(5999)]) == ["Typha on n2"]
        assert would_block(kube, [ENDPOINT, all_but(12379)]) == ["etcd on n2"]
    finally:
        for path in [*made, f"{maps}/kubeadm-config"]:
            kube.client.call("DELETE", path)


def test_a_set_has_its_namespaces_labels(store):
    cluster(store).add_namespace("web")
    if store.type != "kubernetes":
        store.put(resource("Profile", "kns.web", {"labelsToApply": {"pcns.kubernetes.io/metadata.name": "web"}}))
    store.put(resource("NetworkSet", "office", {"nets": ["198.51.100.0/24"]}, namespace="web"))
    flows = [{"node": "n2", "port": 80, "peer": "198.51.100.7"}]

    def allows(namespace):
        rule = {"action": "Allow", "source": {"namespaceSelector": f"kubernetes.io/metadata.name == '{namespace}'"}}
        return store.run("calico_policy_info", flows=flows, definition=[ENDPOINT, policy("a", rule)])["flows"][0]

    assert (allows("web")["allowed"], allows("db")["allowed"]) == (True, False)


def test_a_flow_is_answered_now_and_with_a_definition_assumed(store):
    cluster(store).run("calico_resource", definition=[ENDPOINT, all_but(80)]).ok()
    before = store.versions()
    flow = {"node": "n2", "direction": "Ingress", "protocol": "tcp", "port": "80", "peer": "198.51.100.7"}

    def ask(**options):
        return store.run("calico_policy_info", flows=[flow], **options).ok(changed=False)["flows"][0]

    assert ask() == flow | {
        "direction": "ingress",
        "port": 80,
        "allowed": False,
        "decided_by": {
            "type": "policy",
            "kind": "GlobalNetworkPolicy",
            "name": "most",
            "rule": "ingress[0]",
            "tier": "default",
            "stage": "normal",
            "endpoint": "n2",
            "msg": "ingress[0] of GlobalNetworkPolicy most",
        },
    }
    assert ask(definition=all_but(80))["allowed"] is False
    assert ask(definition=all_but(81))["allowed"] is True
    assert ask(definition=ENDPOINT, state="absent")["decided_by"]["type"] == "no_endpoint"
    assert store.versions() == before


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        ({"node": "n3"}, "not_found", "Did you mean"),
        ({"peer": "10.0.0.0/8"}, "invalid_argument", "flows[0].peer must be an IP address"),
        ({"port": None}, "invalid_argument", "flows[0].port must be a number"),
        ({"port": 65536}, "invalid_argument", "flows[0].port must be a number"),
        ({"protocol": "ICMP"}, "invalid_argument", "left out for ICMP"),
        ({"protocol": "quic"}, "invalid_argument", "flows[0].protocol must be TCP"),
        ({"address": "::1"}, "invalid_argument", "different families"),
    ],
)
def test_a_bad_flow_is_named(etcd, change, kind, words):
    flows = [{"node": "n2", "port": 80, "peer": "198.51.100.7"} | change]
    cluster(etcd).run("calico_policy_info", flows=flows).failure(kind, words)


def test_too_many_flows_are_refused(etcd):
    etcd.run("calico_resource", definition=ENDPOINT, keep_open=[{"port": 1}] * 10_001).failure(
        "invalid_argument", "limit of 10000"
    )


def test_an_object_that_cannot_be_decoded_counts_as_blocked(etcd):
    cluster(etcd).run("calico_resource", definition=[ENDPOINT, all_but(80)]).ok()
    etcd.gateway.put("/calico/resources/v3/projectcalico.org/globalnetworkpolicies/default.odd", b"{")
    etcd.run("calico_resource", definition=all_but(81)).failure("harmful", "odd can't be read")


def refusal_of(etcd, port, variables):
    task = {"calico_resource": {"definition": [ENDPOINT, all_but(port)], **etcd.connection}}
    play = {"hosts": "all", "gather_facts": False, "tasks": [task]}
    (failed,) = run_playbook([play], {"kube_node": {"hosts": {"n1": variables}}}).find(status="failed")
    return failed.result["msg"]


def test_the_runs_own_port_is_found_behind_sudo(etcd, tmp_path):
    with Sshd(tmp_path / "sshd") as sshd:
        variables = sshd.host_vars("admin" if sshd.isolated else None) | {"ansible_become": sshd.isolated}
        # Ansible itself then knows nothing of the port.
        variables["ansible_ssh_common_args"] += f" -o Port={variables.pop('ansible_port')}"
        assert f"TCP {sshd.port} from" in refusal_of(cluster(etcd), sshd.port, variables)


def test_a_local_connection_guards_the_inventorys_port_for_every_source(etcd):
    message = refusal_of(cluster(etcd), 2200, {"ansible_connection": "local", "ansible_port": "{{ 2200 }}"})
    assert "this run's source is not known" in message


def test_the_pages_examples_run(etcd):
    page = (ROOT / "docs/policy.md").read_text().replace("tortie.calico.", "")
    tasks = [task for block in re.findall(r"```yaml\n(.*?)```", page, re.S) for task in yaml.safe_load(block)]
    etcd.install_calico()
    etcd.add_node("node-1", ipv4="10.0.0.1/24", kube_labels=CONTROL_PLANE)
    etcd.add_node("node-2", ipv4="10.0.0.2/24")
    refused = etcd.run(
        "calico_resource", definition=resource("HostEndpoint", "node-2", ENDPOINT["spec"] | {"node": "node-2"})
    )
    assert refused["msg"].split() == re.search(r"```text\n(.*?)```", page, re.S)[1].split()
    defaults = dict.fromkeys(("calico_resource", "calico_policy_info"), etcd.connection)
    run_playbook([{"hosts": "all", "gather_facts": False, "module_defaults": defaults, "tasks": tasks}]).ok(
        changed=True
    )
    assert etcd.names("HostEndpoint") == ["node-2"]
