"""Each fault, planted in a healthy cluster, is named before the write and found after it."""

import json
import re
from dataclasses import dataclass, field

import pytest
from guard_cluster import ROUTER, backend, fill, password, right_to_read, secret, told

from lab import ROOT, faults, planted, resource, run_module, run_playbook


@dataclass
class Fault:
    finding: str
    definition: dict
    words: list
    """What the message must name."""
    options: dict = field(default_factory=dict)
    given: list = field(default_factory=list)
    """Healthy objects that are stored first."""
    lasts: bool = True
    """Whether the cluster shows it afterwards."""


def pool(name="pods", **spec):
    return resource("IPPool", name, spec)


def felix(name="default", **spec):
    return resource("FelixConfiguration", name, spec)


def bgp(name="default", **spec):
    return resource("BGPConfiguration", name, spec)


def peer(name="new", **spec):
    return resource("BGPPeer", name, spec)


OPERATED = {"app.kubernetes.io/managed-by": "tigera-operator"}
NO_ROUTER = [peer("tor", **ROUTER, node="w2")]
FAULTS = {
    "a reflector without a peering": Fault(
        "error isolated_node",
        resource("Node", "w1", {"bgp": {"routeReflectorClusterID": "1.0.0.1"}}),
        ["w1", "cluster ID"],
        given=NO_ROUTER,
    ),
    "the mesh off": Fault("error isolated_node", bgp(nodeToNodeMeshEnabled=False), ["w1 and w3"], given=NO_ROUTER),
    "the last peer deleted": Fault(
        "error isolated_node", peer("tor"), ["w1, w2 and w3"], {"state": "absent"}, [bgp(nodeToNodeMeshEnabled=False)]
    ),
    "a label that a peer needs": Fault(
        "error isolated_node",
        resource("Node", "w2", labels={"rack": "b"}),
        ["w2"],
        given=[bgp(nodeToNodeMeshEnabled=False)],
    ),
    "a pool against Felix": Fault(
        "error encapsulation_off", pool(ipipMode="Never", vxlanMode="Always"), ["pods", "vxlanEnabled"]
    ),
    "Felix against a pool": Fault("error encapsulation_off", felix(ipipEnabled=False), ["pods", "ipipEnabled"]),
    "one node's Felix against a pool": Fault(
        "error encapsulation_off", felix("node.w2", ipipEnabled=False), ["on w2."]
    ),
    "a pool over nodes": Fault("warning pool_over_nodes", pool("lan", cidr="192.0.2.0/24"), ["lan", "w1", "192.0.2.1"]),
    "too few blocks": Fault(
        "warning too_few_blocks",
        pool(disabled=True),
        ["small", "2 blocks", "3 nodes"],
        given=[pool("small", cidr="10.1.0.0/23", blockSize=24)],
    ),
    "a selector that misses": Fault("error node_without_pool", pool(nodeSelector="rack == 'b'"), ["w1, w2 and w3"]),
    "the only pool disabled": Fault("error node_without_pool", pool(disabled=True), ["w1, w2 and w3"]),
    "a label that a pool needs": Fault(
        "error node_without_pool", resource("Node", "w3", labels={"rack": None}), ["w3"]
    ),
    "a pool over services": Fault(
        "error pool_over_services", pool("more", cidr="198.51.100.0/25"), ["more", "serviceLoadBalancerIPs"]
    ),
    "services over a pool": Fault(
        "error pool_over_services", bgp(serviceClusterIPs=[{"cidr": "10.233.0.0/16"}]), ["pods", "10.233.0.0/16"]
    ),
    "a routed pool unexported": Fault("error unexported_pool", pool(disableBGPExport=True), ["pods"]),
    "a filter deleted": Fault(
        "error missing_filter", resource("BGPFilter", "no-default"), ["no-default", "BGPPeer tor"], {"state": "absent"}
    ),
    "a filter misspelt": Fault(
        "error missing_filter", peer("tor", filters=["nodefault"]), ["nodefault"], {"allow_missing_filters": True}
    ),
    "a router without an AS": Fault("error as_mismatch", peer(peerIP="203.0.113.2"), ["new", "asNumber"]),
    "a router with AS 0": Fault("error as_mismatch", peer("tor", asNumber=0), ["tor", "AS 0"]),
    "two peers for one address": Fault(
        "error conflicting_peers",
        peer(node="w2", peerIP=ROUTER["peerIP"], asNumber=65501),
        ["new and tor", "w2", "asNumber and filters"],
    ),
    "default misspelt": Fault("warning unused_configuration", felix("defualt", bpfEnabled=True), ["'default'?"]),
    "a node's name alone": Fault("warning unused_configuration", bgp("w1", logSeverityScreen="Debug"), ["'node.w1'?"]),
    "no such node": Fault("warning unused_configuration", felix("node.w9", bpfEnabled=True), ["no Node 'w9'"]),
    "the operator's bpfEnabled": Fault(
        "warning operator_managed",
        felix(bpfEnabled=True),
        ["bpfEnabled", "Installation"],
        given=[
            resource(
                "FelixConfiguration",
                "default",
                {"bpfEnabled": False},
                annotations={"operator.tigera.io/bpfEnabled": "false"},
            )
        ],
    ),
    "the operator's pool": Fault(
        "warning operator_managed",
        pool("theirs", natOutgoing=True),
        ["IPPool theirs", "Installation"],
        given=[resource("IPPool", "theirs", {"cidr": "10.2.0.0/16"}, labels=OPERATED)],
        lasts=False,
    ),
    "a range withdrawn": Fault(
        "error withdrawn_range", bgp(serviceLoadBalancerIPs=None), ["198.51.100.0/24"], lasts=False
    ),
}


def assert_named_before_and_after(store, fault, connection=None):
    def run(module, **arguments):
        return run_module(module, **(connection or store.connection), **arguments)

    def write(**more):
        return run("calico_resource", definition=fault.definition, **fault.options, **more)

    severity, code = fault.finding.split()
    assert told(run("calico_topology_info").ok()) == []
    versions = store.versions()

    predicted = write(check_mode=True).ok(changed=True)
    assert told(predicted) == [fault.finding]
    message = predicted["findings"][0]["msg"]
    assert [word for word in fault.words if word not in message] == [], message
    if severity == "error":
        assert told(write(on_harm="fail").failure("harmful", code, message)) == [fault.finding]
    assert store.versions() == versions

    written = write(on_harm="auto" if severity == "error" else "fail").ok(changed=True)
    assert written["findings"] == predicted["findings"]
    assert f"({code}): {message}" in written.warnings
    assert run("calico_topology_info").ok()["findings"] == (written["findings"] if fault.lasts else [])
    assert told(write(on_harm="fail").ok(changed=False)) == []
    return predicted, written


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_named_before_the_write_and_after_it(store, name):
    fill(store)
    for document in FAULTS[name].given:
        store.put(document)
    assert_named_before_and_after(store, FAULTS[name])


def test_a_pool_that_bird_is_told_to_leave_is_unrouted(etcd):
    fill(etcd).install_calico("v3.32.1")
    assert_named_before_and_after(etcd, Fault("error unrouted_pool", bgp(programClusterRoutes="Disabled"), ["pods"]))


@pytest.fixture(params=["kube", "etcd"])
def with_kubernetes(request, kube):
    """A healthy cluster, and a connection that reaches its Kubernetes API."""
    if request.param == "kube":
        return fill(kube), kube.connection
    etcd = request.getfixturevalue("etcd")
    for name in fill(etcd).names("Node"):
        kube.add_node(name, ipv4=None)
    return etcd, {**etcd.connection, "kubeconfig": kube.kubeconfigs["admin"]}


def test_a_pool_that_needs_bgp_under_the_vxlan_backend_is_unrouted(with_kubernetes, kube):
    store, connection = with_kubernetes
    store.put(felix())
    store.put(pool(cidr="10.233.64.0/18", vxlanMode="Always"))
    fault = Fault("error unrouted_pool", pool(ipipMode="Always", vxlanMode="Never"), ["calico_network_backend"])
    with backend(kube, "vxlan"):
        assert_named_before_and_after(store, fault, connection)
    with backend(kube, "bird"):
        assert told(run_module("calico_topology_info", **connection)) == []


PASSWORD_FAULTS = {
    "key": Fault("error missing_password", peer("tor", password=password(key="tro")), ["no such key", "'tor'?"]),
    "mesh": Fault("error missing_password", bgp(nodeMeshPassword=password(key="mesh")), ["BGPConfiguration default"]),
}


@pytest.mark.parametrize("name", PASSWORD_FAULTS)
def test_a_password_without_its_key(with_kubernetes, kube, name):
    store, connection = with_kubernetes
    with secret(kube, planted()), right_to_read(kube):
        assert_named_before_and_after(store, PASSWORD_FAULTS[name], connection)


def test_a_password_without_its_secret(with_kubernetes, kube):
    store, connection = with_kubernetes
    fault = Fault("error missing_password", peer("tor", password=password()), ["kube-system/bgp", "no such Secret"])
    with right_to_read(kube):
        assert_named_before_and_after(store, fault, connection)


def test_a_password_that_calico_node_may_not_read(with_kubernetes, kube):
    store, connection = with_kubernetes
    fault = Fault("error unreadable_password", peer("tor", password=password()), ["kube-system/calico-node", "tor"])
    with secret(kube, planted()):
        assert_named_before_and_after(store, fault, connection)
        with right_to_read(kube):
            assert told(run_module("calico_topology_info", **connection)) == []


def test_under_the_operator_secrets_are_in_its_namespace(kube):
    fill(kube).install_calico(clusterType="typha,kdd,k8s,operator,bgp")
    with secret(kube, planted(), "calico-system"), right_to_read(kube, "calico-system"):
        kube.run("calico_resource", definition=peer("tor", password=password()), on_harm="fail").ok(changed=True)


@pytest.mark.parametrize("on_harm", ["auto", "fail"])
def test_a_pool_that_another_run_creates_meanwhile_is_seen_after_the_write(store, front_for, on_harm):
    front = front_for(fill(store))
    front.inject(faults.preceded_by(lambda: store.put(pool("theirs", cidr="10.1.0.0/17"))), faults.writes, times=1)

    ours = pool("ours", cidr="10.1.0.0/16")
    result = run_module("calico_resource", definition=ours, on_harm=on_harm, **front.connection)

    if on_harm == "fail":
        result.failure("harmful", "was written", "ours", "theirs", changed=True)
    else:
        assert "overlapping_pools" in result.ok(changed=True).warnings
    assert told(result) == ["error overlapping_pools"]
    assert store.run("calico_topology_info")["findings"] == result["findings"]


def test_the_page_lists_every_code_of_the_guard():
    codes = re.search(r"enum class FindingCode \{(.*?)\}", (ROOT / "module_src/findings/finding.hpp").read_text(), re.S)
    # The findings of live sessions and of IPAM are on their own pages.
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("guard.md", "bgp.md", "ipam.md"))
    assert [code for code in re.findall(r"^ +(\w+),", codes[1], re.M) if f"| `{code}` |" not in pages] == []


@pytest.mark.parametrize("backend_name", ["bird", "vxlan"])
def test_the_doctor_reports_what_the_table_plants(kube, backend_name):
    fill(kube)
    kube.put(felix(ipipEnabled=False))
    kube.put(felix("defualt"))
    kube.put(peer("tor", **ROUTER, filters=["gone"], password=password()))
    variables = {"calico_connection": kube.connection, "calico_network_backend": backend_name}

    run = run_playbook([{"hosts": "all", "gather_facts": False, "vars": variables, "roles": ["calico_doctor"]}]).ok()

    of_bgp = {"missing_filter", "missing_password", "unreadable_password"}
    assert set(re.findall(r"Topology: (\w+):", run.output)) == {"encapsulation_off", "unused_configuration"} | (
        of_bgp if backend_name == "bird" else {"unrouted_pool"}
    )


def test_confds_own_cases_have_no_false_finding(etcd, shared_dir):
    found = {}
    for path in sorted((shared_dir / "calico/peering").glob("*.json")):
        etcd.reset()
        for item in json.loads(path.read_text())["resources"]:
            etcd.put(item)
        if errors := {line for line in told(etcd.run("calico_topology_info").ok()) if line.startswith("error")}:
            found[path.stem.removeprefix("explicit_peering--")] = errors
    # These four show how a setting is rendered, and their sessions could not carry all routes.
    assert found == {
        "local-as": {"error isolated_node", "error as_mismatch"},
        "local-as-ipv6": {"error isolated_node", "error as_mismatch"},
        "local-as-global": {"error partitioned", "error as_mismatch"},
        "selectors": {"error partitioned"},
    }
