"""What the override stores, beside what each Kubespray in KUBESPRAY_DIR stores with a real calicoctl."""

import json

import pytest
import yaml

from lab import ROOT
from lab.harmless_kubespray import calico_alone
from lab.inventories import LETTERS
from lab.override import run_kubespray
from lab.real_kubespray import real_calicoctl, real_cluster

KINDS = ("FelixConfiguration", "IPPool", "BGPConfiguration", "BGPPeer", "Node")
TABLE = json.loads((ROOT / "plugins/plugin_utils/variables.json").read_text())["variables"]
# These choose manifests, which the harmless copy doesn't write.
STORED_VARIABLES = {*TABLE["cluster"], *TABLE["host"]} - {"calico_apiserver_enabled", "typha_enabled"}
REFLECTOR = {"routeReflectorClusterID": "1.0.0.1", "i-am-a-route-reflector": "true"}
BOTH_RANGES = [{"cidr": "10.233.0.0/18"}, {"cidr": "fd85:ee78:d8a6:8607::1000/116"}]
CORRECTIONS = {
    "d": {("BGPPeer", "global-192.0.2.1", "filters"): ["f1"]},
    "f": {("BGPConfiguration", "default", "serviceClusterIPs"): BOTH_RANGES},
    "g": {("BGPPeer", "w1-192.0.2.1", "node"): "w1.example.org"},
    "h": {("Node", "rr1.example.org", field): value for field, value in REFLECTOR.items()},
}
OF_OLD_RELEASES = {
    "e": {("BGPPeer", "w1-tor", "filters"): ["f1"], ("BGPPeer", "w1-tor", "numAllowedLocalASNumbers"): 2},
    "f": {},
}


@pytest.fixture(scope="module")
def plays(kubespray_dir, tmp_path_factory):
    return calico_alone(kubespray_dir, tmp_path_factory.mktemp("calico"))


def stored_fields(store):
    """Each field and label by its object."""
    found = {}
    for kind in KINDS:
        for name in store.names(kind):
            stored = store.get(kind, name)
            fields = stored["spec"] | stored["spec"].get("bgp", {}) | stored["metadata"].get("labels", {})
            for field, value in fields.items():
                if field != "bgp":
                    found[kind, name, field] = value
    return found


def differences(stock, ours):
    return {key: ours.get(key) for key in stock | ours if stock.get(key) != ours.get(key)}


def compare(plays, program, store, tmp_path, letter, variables):
    """How the override changes a cluster that stock built, and how its own new cluster differs from that."""

    def build(folder):
        store.reset()
        inventory = real_cluster(letter, store, tmp_path / folder)
        inventory["all"]["vars"] |= variables
        # Stock fails without a Node of the host's own name.
        for number, host in enumerate(inventory["all"]["hosts"] if letter in "gh" else []):
            store.add_node(host, ipv4=f"192.0.2.{200 + number}/24")
        return inventory

    def run(inventory, **how):
        run_kubespray(plays, "playbooks/calico.yml", inventory, program=program, **how).ok()
        return stored_fields(store)

    inventory = build("stock")
    stock = run(inventory, first_on_path=(), extra_vars=real_calicoctl(store, tmp_path))
    versions = {(kind, name): store.version(kind, name) for kind, name, _ in stock}
    existing = differences(stock, run(inventory))
    assert {key for key, version in versions.items() if store.version(*key) != version} <= {key[:2] for key in existing}
    assert {key[0] for key in stock} >= {"FelixConfiguration", "IPPool", "BGPConfiguration"}
    return existing, differences(stock, run(build("new")))


@pytest.mark.parametrize("letter", LETTERS)
def test_our_inventories_differ_only_by_the_documented_corrections(plays, program, store, tmp_path, letter):
    tasks = plays / "roles/network_plugin/calico/tasks"
    is_old = "filters" not in (tasks / "peer_with_router.yml").read_text()

    # An old release fails on a host without peers.
    existing, new = compare(plays, program, store, tmp_path, letter, {"peers": []} if letter == "g" else {})

    assert existing == (CORRECTIONS | (OF_OLD_RELEASES if is_old else {})).get(letter, {})
    if is_old and letter == "e":
        # With the AS number, stock has replaced the whole Node.
        new = {key: value for key, value in new.items() if key[0] != "Node" or key[2] in ("asNumber", "orchRefs")}
    assert new == existing | ({("Node", "rr1", field): None for field in REFLECTOR} if letter == "h" else {})


def test_kubespray_s_own_test_inventories_do_not_differ(kubespray_dir, plays, program, store, tmp_path):
    files = [yaml.safe_load(file.read_text()) for file in kubespray_dir.glob("tests/files/*calico*.yml")]
    cases = {json.dumps({name: file[name] for name in sorted(STORED_VARIABLES & set(file))}) for file in files}
    assert len(files) > 20

    for number, case in enumerate(sorted(cases)):
        assert compare(plays, program, store, tmp_path / str(number), "a", json.loads(case)) == ({}, {}), case
