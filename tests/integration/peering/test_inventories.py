"""Inventories A to H through the roles, beside what stock Kubespray leaves for them."""

import ipaddress

import pytest
import yaml

from lab import run_playbook
from lab.inventories import LETTERS, cluster_of, stock_objects, uninstalled
from lab.releases import NEWEST, OLDEST, ansible_program
from lab.tools import ROOT

# The documented playbook: every role that Kubespray's Calico tasks have a counterpart in.
PLAYBOOK = ROOT / "molecule/peering/converge.yml"
# The same without preflight and the wait, which write nothing.
WRITERS = [play | {"tasks": play["tasks"][2:]} for play in yaml.safe_load(PLAYBOOK.read_text())]
KINDS = ("FelixConfiguration", "IPPool", "BGPConfiguration", "BGPPeer")
# What Calico or a CRD fills in or leaves out when storing.
IMPLIED = {
    "allowedUses": ["Workload", "Tunnel"],
    "assignmentMode": "Automatic",
    "bpfConnectTimeLoadBalancing": "TCP",
    "bpfHostNetworkedNATWithoutCTLB": "Enabled",
    "bpfLogLevel": "",
    "featureDetectOverride": "",
    "ipipMode": "Never",
    "natOutgoing": False,
    "nftablesMode": "Auto",
    "nodeSelector": "all()",
    "serviceExternalIPs": [],
    "serviceLoadBalancerAggregation": "Enabled",
    "vxlanMode": "Never",
}
# Where stock is at fault, and what we leave instead.
CORRECTIONS = {
    "d": {("BGPPeer", "global-192.0.2.1"): {"spec": {"filters": ["f1"]}}},
    "f": {
        ("BGPConfiguration", "default"): {
            "spec": {"serviceClusterIPs": [{"cidr": "10.233.0.0/18"}, {"cidr": "fd85:ee78:d8a6:8607::1000/116"}]}
        }
    },
    "g": {("BGPPeer", "w1-192.0.2.1"): {"spec": {"node": "w1.example.org"}}},
    "h": {
        ("Node", "rr1.example.org"): {
            "metadata": {"name": "rr1.example.org", "labels": {"i-am-a-route-reflector": "true"}},
            "spec": {"bgp": {"routeReflectorClusterID": "1.0.0.1"}},
        }
    },
}


def essence(document):
    """What matters of an object, whoever stored it."""
    spec = dict(document["spec"])
    if document["kind"] == "Node":
        labels = document["metadata"].get("labels", {})
        bgp = {key: str(value) for key, value in spec["bgp"].items() if key != "ipv4Address"}
        return {key: value for key, value in labels.items() if "/" not in key} | bgp
    if "asNumber" in spec:
        spec["asNumber"] = int(spec["asNumber"])
    if "cidr" in spec:
        spec["cidr"] = str(ipaddress.ip_network(spec["cidr"]))
    return {key: value for key, value in spec.items() if key not in IMPLIED or value != IMPLIED[key]}


def expected(letter):
    objects = {(document["kind"], document["metadata"]["name"]): document for document in stock_objects(letter)}
    for key, correction in CORRECTIONS.get(letter, {}).items():
        objects[key] |= correction | {"spec": objects[key]["spec"] | correction["spec"]}
    return {key: essence(document) for key, document in objects.items()}


def stored(store):
    return {(kind, name): essence(store.get(kind, name)) for kind in ("Node", *KINDS) for name in store.names(kind)}


def writes(run):
    """Each object that a run wrote, or in check mode would write, in order."""
    written = []
    for task in run.find(status="changed"):
        node = [{"kind": "Node", "name": task.host, "action": task.result.get("action")}]
        written += [(o["kind"], o["name"]) for o in task.result.get("outcomes", node) if o["action"] != "unchanged"]
    return written


def apply_as_stock(calicoctl, store, letter):
    for document in stock_objects(letter):
        if document["kind"] == "Node":
            node = calicoctl.get(store, "node", document["metadata"]["name"])
            node["metadata"].setdefault("labels", {}).update(document["metadata"].get("labels", {}))
            node["spec"] |= document["spec"] | {"bgp": node["spec"]["bgp"] | document["spec"]["bgp"]}
            calicoctl.apply(store, node)
        else:
            calicoctl.apply(store, document)


@pytest.mark.parametrize("letter", LETTERS)
def test_the_roles_leave_what_stock_does_less_its_faults(store, tmp_path, letter):
    inventory = cluster_of(letter, store, tmp_path)
    # G turns the mesh off and gives cp1 no peer, so cp1 really is cut off, as under stock.
    harm = [("isolated_node", ["cp1.example.org"])] if letter == "g" else []
    terms = {"calico_on_harm": "auto" if harm else "fail"}

    first = run_playbook(WRITERS, inventory, extra_vars=terms).ok(changed=True)

    assert stored(store) == expected(letter)
    assert [(f["code"], f["nodes"]) for task in first.tasks for f in task.result.get("findings", [])] == harm
    left = store.run("calico_topology_info")["findings"]
    assert [(f["code"], f["nodes"]) for f in left if f["severity"] == "error"] == harm
    if store.names("BGPPeer"):
        assert writes(first)[-1] == ("BGPConfiguration", "default"), "the mesh goes off last"
    versions = store.versions()
    run_playbook(WRITERS, inventory).ok(changed=False)
    assert store.versions() == versions


@pytest.mark.parametrize("letter", LETTERS)
def test_on_a_cluster_that_calicoctl_configured_only_the_faults_change(store, calicoctl, tmp_path, letter):
    inventory = cluster_of(letter, store, tmp_path)
    apply_as_stock(calicoctl, store, letter)
    before = store.versions()

    run = run_playbook(WRITERS, inventory).ok(changed=letter in CORRECTIONS)

    assert stored(store) == expected(letter)
    moved = [key for key, version in store.versions().items() if before.get(key) != version]
    assert len(moved) == run.changed == len(CORRECTIONS.get(letter, {})), moved


def assert_check_mode_predicts(store, inventory, **options):
    before = store.versions()
    check = run_playbook(PLAYBOOK, inventory, args=["--check", "--diff"], **options).ok(changed=True)
    assert store.versions() == before
    real = run_playbook(WRITERS, inventory, **options).ok(changed=True)

    assert sorted(writes(check)) == sorted(writes(real))
    assert {host: counts["changed"] for host, counts in check.stats.items()} == {
        host: counts["changed"] for host, counts in real.stats.items()
    }
    assert all(task.result["diff"] for task in check.find(status="changed"))
    return check


def test_check_mode_predicts_a_new_cluster_and_a_changed_one(store, tmp_path):
    inventory = cluster_of("c", store, tmp_path)
    new = assert_check_mode_predicts(store, inventory)
    assert new.find(status="changed")[-1].result["diff"][0]["after"]["spec"]["nodeToNodeMeshEnabled"] is False

    store.install_calico()
    inventory["all"]["vars"] |= {"calico_bgp_listen_port": 1790, "calico_peering_prune": True}
    inventory["all"]["hosts"]["rr2"]["calico_rr_id"] = "rr-c"
    changed = assert_check_mode_predicts(store, inventory)
    assert {("BGPPeer", "rr-c-to-node"), ("Node", "rr2"), ("BGPPeer", "rr-b-to-node")} < set(writes(changed))


def test_check_mode_works_before_there_is_a_cluster(tmp_path):
    run = run_playbook(PLAYBOOK, uninstalled("c", tmp_path), args=["--check", "--diff"]).ok(changed=True)

    shown = [o["name"] for task in run.find(status="changed") for o in task.result["postponed"]]
    assert "Would create FelixConfiguration default; IPPool default-pool" in run.output
    shown[-3:-1] = sorted(shown[-3:-1])  # The reflectors run side by side.
    assert shown == [
        *("default", "default-pool", "default"),
        *("cp1", "w1", "rr1", "rr2", "rr-a-to-node", "rr-b-to-node", "rr-mesh"),
        *("rr1", "rr2"),
        "default",
    ]


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
@pytest.mark.parametrize("letter", "ce")
def test_other_ansible_releases_leave_the_same(etcd, tmp_path, letter, release):
    program = ansible_program(release)
    inventory = cluster_of(letter, etcd, tmp_path)

    # The limit makes the roles read the other hosts from the inventory.
    run_playbook(WRITERS, inventory, args=["--limit=w1"], program=program).ok(changed=True)
    run = run_playbook(WRITERS, inventory, program=program).ok(changed=True)

    assert stored(etcd) == expected(letter)
    assert release == OLDEST or "DEPRECATION" not in run.output, "2.16 warns of its own argument validation"
