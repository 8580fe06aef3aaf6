"""The forms that a definition may take."""

import json

import pytest
import yaml
from resource_samples import DEFINITIONS, PATCHES, PEER, SAMPLES, apply, apply_without_writing, converge, spec_of

from lab import resource, run_module

TWO = [resource("BGPPeer", name, PEER) for name in "ab"]
LISTED = {"apiVersion": "projectcalico.org/v3", "kind": "BGPPeerList", "metadata": {"resourceVersion": "9"}}
FORMS = {
    "list": TWO,
    "List kind": {**LISTED, "items": TWO},
    "List kind whose items have no kind": {**LISTED, "items": [{**peer, "kind": None} for peer in TWO]},
    "kubectl's List": {"apiVersion": "v1", "kind": "List", "items": TWO},
    "kubectl's apiVersion": [{**peer, "apiVersion": "crd.projectcalico.org/v1"} for peer in TWO],
    "files with a BOM, joined": "---\r\n".join("\ufeff" + yaml.safe_dump(peer, line_break="\r\n") for peer in TWO),
    "JSON text": json.dumps(TWO),
    "YAML documents": "# peers\n---\n" + "---\n---\n".join(map(yaml.safe_dump, TWO)) + "...\n",
    "a List among documents": yaml.safe_dump_all([{**LISTED, "items": TWO[:1]}, TWO[1]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_objects(etcd, form):
    assert apply(etcd, FORMS[form]).ok(changed=True).names == ["a", "b"]
    assert [spec_of(etcd, "BGPPeer", name) for name in "ab"] == [PEER, PEER]


def test_two_manifests_joined_with_no_separator_warn_and_the_last_wins(etcd):
    result = apply(etcd, "".join(map(yaml.safe_dump, TWO))).ok(changed=True)
    assert "metadata" in result.warnings
    assert etcd.names("BGPPeer") == ["b"]


def test_an_unquoted_selector_that_starts_with_an_exclamation_mark_is_refused(etcd):
    text = "kind: BGPPeer\nmetadata: {name: a}\nspec:\n  nodeSelector: !has(reflector)\n  peerSelector: all()\n"
    apply_without_writing(etcd, text).failure("invalid_argument", "nodeSelector", "quote")


def test_a_namespace_on_a_cluster_wide_kind_is_ignored_with_a_warning(store):
    result = converge(store, resource("BGPPeer", "a", PEER, namespace="kube-system"))
    assert "metadata.namespace 'kube-system' is ignored" in result.warnings
    assert "namespace" not in store.get("BGPPeer", "a")["metadata"]


def test_what_kubectl_prints_is_valid_input(kube):
    apply(kube, resource("BGPPeer", "a", PEER, labels={"rack": "a"}, annotations={"note": "x"})).ok(changed=True)
    before = kube.get("BGPPeer", "a")["metadata"]
    printed = yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [kube.raw("BGPPeer", "a")]})
    assert "projectcalico.org/metadata" in printed
    assert not apply_without_writing(kube, printed).ok(changed=False).warnings
    kube.reset()
    converge(kube, printed)
    after = kube.get("BGPPeer", "a")["metadata"]
    assert (after["labels"], after["annotations"]) == (before["labels"], before["annotations"])


def test_a_label_that_kubernetes_has_dropped_does_not_return_with_an_export(kube):
    kube.add_node("node-1", labels={"rack": "a"}, kube_labels={"zone": "z", "os": "linux"})
    export = kube.run("calico_resource_info", kind="Node")["resources"]
    kube.edit_raw("Node", "node-1", lambda node: node["metadata"]["labels"].pop("zone"))
    apply_without_writing(kube, export).ok(changed=False)


def test_an_empty_list_does_nothing_and_blank_text_is_a_mistake(etcd):
    assert apply_without_writing(etcd, []).ok(changed=False)["outcomes"] == []
    apply(etcd, " \n").failure("invalid_argument", "blank")
    apply(etcd, "files/peers.yml").failure("invalid_argument", "use src")


def test_kind_and_name_take_calicoctls_aliases(store):
    store.put(TWO[0])
    store.run("calico_resource", kind="bgpp", name="a", state="absent").ok(changed=True)
    assert store.names("BGPPeer") == []


def test_text_is_coerced_by_the_type_of_its_field(store):
    spec = {
        "healthPort": "9098",
        "bpfEnabled": "no",
        "reportingInterval": "90s",
        "interfacePrefix": 5,
        "failsafeInboundHostPorts": [{"protocol": "tcp", "port": "22"}],
    }
    converge(store, resource("FelixConfiguration", "default", spec, labels={"reflector": True, "rack": 7}))
    stored = store.get("FelixConfiguration", "default")
    assert [stored["spec"][field] for field in spec] == [9098, False, "1m30s", "5", [{"protocol": "tcp", "port": 22}]]
    assert stored["metadata"]["labels"] == {"reflector": "true", "rack": "7"}


def test_another_spelling_of_a_value_is_no_change(store):
    store.put(resource("BGPPeer", "peer", {"peerIP": "2001:db8::1", "asNumber": 65546, "maxRestartTime": "2m0s"}))
    spelt = {"peerIP": "2001:DB8:0::1", "asNumber": "1.10", "maxRestartTime": "120s", "keepOriginalNextHop": False}
    for state in ("present", "replaced"):
        apply_without_writing(store, resource("BGPPeer", "peer", spelt), state=state).ok(changed=False)


def export_is_valid_input(store, export):
    """`export(kind)` gives the text of every object of a kind."""
    store.add_node("node-1", asNumber=65001, ipv4IPIPTunnelAddr="198.51.100.1", labels={"rack": "a"})
    apply(store, DEFINITIONS).ok(changed=True)
    specs = {kind: spec_of(store, kind) for kind in SAMPLES}
    objects, nodes = "---\n".join(map(export, SAMPLES)), export("Node")
    assert "resourceVersion" in objects
    apply_without_writing(store, objects + "---\n" + nodes).ok(changed=False)

    # The export's versions are stale from here on, and then its uids too.
    apply(store, [*PATCHES, resource("Node", "node-1", {"bgp": {"asNumber": 1}})]).ok(changed=True)
    converge(store, objects, state="replaced")
    converge(store, nodes)
    assert {kind: spec_of(store, kind) for kind in SAMPLES} == specs
    assert spec_of(store, "Node", "node-1")["bgp"]["asNumber"] == 65001
    store.reset()
    converge(store, objects)
    assert {kind: spec_of(store, kind) for kind in SAMPLES} == specs


def test_what_calico_resource_info_returns_is_valid_input(store):
    export_is_valid_input(store, lambda kind: yaml.safe_dump(store.run("calico_resource_info", kind=kind)["resources"]))


def test_what_calicoctl_prints_is_valid_input(store, calicoctl):
    export_is_valid_input(store, lambda kind: calicoctl.ok(store, "get", kind, "-o", "yaml"))


def test_many_objects_share_a_few_connections_and_are_written_in_order(front):
    nodes = [f"worker-{number}" for number in range(20)]
    for name in nodes:
        front.store.add_node(name)
    batch = [resource("BGPPeer", f"peer-{number}", PEER) for number in reversed(range(80))]
    batch += [resource("Node", name, {"bgp": {"asNumber": 65001}}) for name in nodes]

    result = run_module("calico_resource", definition=batch, **front.connection).ok(changed=True)
    assert len(front.arrivals) <= 16
    assert len(front.writes) == len(batch)
    assert result.names == [document["metadata"]["name"] for document in batch]
    versions = [int(front.store.version(document["kind"], document["metadata"]["name"])) for document in batch]
    assert versions == sorted(versions)

    run_module("calico_resource", definition=batch, **front.connection).ok(changed=False)
    assert len(front.writes) == len(batch)
