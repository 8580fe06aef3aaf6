"""calico_resource's four states, check mode and diff, on etcd and on each set of CRDs."""

import pytest
from resource_samples import (
    DEFINITIONS,
    PATCHES,
    PEER,
    SAMPLES,
    actions,
    apply,
    apply_without_writing,
    converge,
    spec_of,
)

from lab import crds, resource
from lab.ipam import put_block

ETCD_RELEASES = {"etcd": None, "etcd-v3.27.5": "v3.27.5", "etcd-v3.32.1": "v3.32.1"}


@pytest.fixture(params=[*ETCD_RELEASES, crds.MINIMAL, *crds.REAL_SETS])
def cluster(request, kube_with):
    if request.param not in ETCD_RELEASES:
        return kube_with(request.param)
    store = request.getfixturevalue("etcd")
    if version := ETCD_RELEASES[request.param]:
        store.install_calico(version)
    return store


def test_every_kind_goes_through_every_state(cluster):
    count = len(SAMPLES)
    skipped = apply_without_writing(cluster, DEFINITIONS, state="patched").ok(changed=False)
    assert (actions(skipped), skipped["resources"]) == (["skipped"] * count, [])
    assert all(f"{kind} default does not exist" in skipped.warnings for kind in SAMPLES)

    assert actions(converge(cluster, DEFINITIONS)) == ["created"] * count
    created = {kind: spec_of(cluster, kind) for kind in SAMPLES}
    assert all(created[kind].items() >= spec.items() for kind, (spec, _) in SAMPLES.items())
    # By now the server has added its defaults, which the definitions lack.
    apply_without_writing(cluster, DEFINITIONS, state="replaced").ok(changed=False)

    for state in ("present", "patched"):
        assert actions(converge(cluster, PATCHES, state=state)) == ["updated"] * count
        assert all(spec_of(cluster, kind) == created[kind] | patch for kind, (_, patch) in SAMPLES.items())
        assert actions(converge(cluster, DEFINITIONS, state="replaced")) == ["updated"] * count
        assert {kind: spec_of(cluster, kind) for kind in SAMPLES} == created

    removable = [definition for definition in DEFINITIONS if definition["kind"] != "IPPool"]
    removed = converge(cluster, removable, state="absent")
    assert (actions(removed), removed["resources"]) == (["deleted"] * (count - 1), [])
    assert [kind for kind in SAMPLES if cluster.names(kind)] == ["IPPool"]
    assert actions(converge(cluster, removable, state="replaced")) == ["created"] * (count - 1)


def test_replaced_puts_back_a_default_that_was_overridden(cluster):
    plain = resource("BGPConfiguration", "default", {"asNumber": 64512})
    apply(cluster, plain).ok(changed=True)
    defaulted = spec_of(cluster, "BGPConfiguration")
    converge(cluster, resource("BGPConfiguration", "default", {"logSeverityScreen": "Debug"}))
    converge(cluster, plain, state="replaced")
    assert spec_of(cluster, "BGPConfiguration") == defaulted


def test_null_on_a_defaulted_field_converges(cluster):
    apply(cluster, resource("BGPConfiguration", "default", {"logSeverityScreen": "Debug"})).ok(changed=True)
    converge(cluster, resource("BGPConfiguration", "default", {"logSeverityScreen": None}))
    assert spec_of(cluster, "BGPConfiguration").get("logSeverityScreen", "Info") == "Info"


def test_labels_and_annotations_merge_and_null_removes_one(cluster):
    metadata = {"labels": {"a": "1", "b": "2"}, "annotations": {"note": "x", "owner": "y"}}
    converge(cluster, resource("BGPPeer", "peer", PEER, **metadata))
    edit = resource("BGPPeer", "peer", PEER, labels={"a": None, "c": "3"}, annotations={"note": None})
    converge(cluster, edit, state="replaced")
    stored = cluster.get("BGPPeer", "peer")["metadata"]
    assert (stored["labels"], stored["annotations"]) == ({"b": "2", "c": "3"}, {"owner": "y"})


def test_a_new_pool_must_fit_the_other_pools_and_the_blocks(cluster):
    cluster.put(resource("IPPool", "old", {"cidr": "10.1.0.0/16", "disabled": True}))
    put_block(cluster, "10.2.0.64/26")
    put_block(cluster, "fd00:2::40/122")
    pools = {
        "inside": {"cidr": "10.1.2.0/24"},
        "over-block": {"cidr": "10.2.0.0/16", "blockSize": 24},
        "over-block-6": {"cidr": "fd00:2::/64", "blockSize": 120},
        "first": {"cidr": "10.3.0.0/16"},
        "second": {"cidr": "10.3.128.0/17"},
    }
    result = apply_without_writing(cluster, [resource("IPPool", name, spec) for name, spec in pools.items()])
    result.failure(
        "invalid_argument",
        "4 problems",
        "IPPool inside: spec.cidr: '10.1.2.0/24' overlaps IPPool old (10.1.0.0/16)",
        "IPPool over-block: spec.blockSize: 24 must be 26: spec.cidr overlaps the IPAM block 10.2.0.64/26",
        "IPPool over-block-6: spec.blockSize: 120 must be 122",
        "IPPool second: spec.cidr: '10.3.128.0/17' overlaps IPPool first",
    )
    fitting = {"beside": "10.0.0.0/16", "over-block": "10.2.0.0/16", "over-block-6": "fd00:2::/64"}
    converge(cluster, [resource("IPPool", name, {"cidr": cidr}) for name, cidr in fitting.items()])


def test_a_pool_stored_without_defaults_or_in_another_spelling_is_no_change(cluster):
    cluster.put(resource("IPPool", "pool", {"cidr": "FD00:0:0::/64"}))
    spelt_out = {"cidr": "fd00::/64", "blockSize": 122, "ipipMode": "Never", "natOutgoing": False}
    for state in ("present", "replaced"):
        apply_without_writing(cluster, resource("IPPool", "pool", spelt_out), state=state).ok(changed=False)
    converge(cluster, resource("IPPool", "pool", {**spelt_out, "disabled": True}))


def test_maps_merge_lists_replace_and_null_removes(store):
    spec = {"routeTableRange": {"min": 1, "max": 9}, "externalNodesList": ["192.0.2.1"], "healthPort": 1}
    store.put(resource("FelixConfiguration", "default", spec))
    patch = {"routeTableRange": {"max": 20}, "externalNodesList": ["192.0.2.2"], "healthPort": None}
    converge(store, resource("FelixConfiguration", "default", patch))
    stored = spec_of(store, "FelixConfiguration")
    assert [stored.get(field) for field in spec] == [{"min": 1, "max": 20}, ["192.0.2.2"], None]


def test_the_diff_shows_each_changed_object_and_no_other(store):
    for name in ("same", "edited"):
        store.put(resource("BGPPeer", name, PEER))
    edited, new = resource("BGPPeer", "edited", {**PEER, "asNumber": 1}), resource("BGPPeer", "new", PEER)
    result = converge(store, [resource("BGPPeer", "same", PEER), edited, new])
    assert [(diff["before_header"], diff["before"], diff["after"]) for diff in result["diff"]] == [
        ("BGPPeer edited", resource("BGPPeer", "edited", PEER), edited),
        ("BGPPeer new", {}, new),
    ]
    assert result.names == ["same", "edited", "new"]
    (diff,) = converge(store, new, state="absent")["diff"]
    assert (diff["before"], diff["after"]) == (new, {})


def test_one_object_twice_in_a_batch_gets_both_changes(store):
    batch = [resource("BGPPeer", "peer", PEER), resource("BGPPeer", "peer", {"node": "node-1"})]
    assert actions(converge(store, batch)) == ["created", "updated"]
    assert spec_of(store, "BGPPeer", "peer") == {**PEER, "node": "node-1"}
    assert actions(converge(store, batch, state="absent")) == ["deleted", "unchanged"]


@pytest.mark.parametrize("state", ["present", "patched"])
def test_a_node_is_patched_and_keeps_what_calico_keeps(store, state):
    store.add_node("node-1", labels={"old": "x"}, ipv4IPIPTunnelAddr="198.51.100.1")
    bgp = {"asNumber": 65001, "routeReflectorClusterID": "224.0.0.1"}
    stale = {"bgp": {**bgp, "ipv4IPIPTunnelAddr": "198.51.100.99"}}
    converge(store, resource("Node", "node-1", stale, labels={"rack": "a", "old": None}), state=state)
    node = store.get("Node", "node-1")
    assert node["spec"]["bgp"] == {**bgp, "ipv4Address": "192.0.2.10/24", "ipv4IPIPTunnelAddr": "198.51.100.1"}
    assert set(node["metadata"]["labels"]) == {"rack", "kubernetes.io/hostname", "kubernetes.io/os"}


@pytest.mark.parametrize("crd_set", [crds.MINIMAL, crds.MINIMAL_NATIVE])
def test_an_object_that_a_finalizer_holds_is_deleted_once(kube_with, crd_set):
    store, peer = kube_with(crd_set), resource("BGPPeer", "peer", PEER)
    apply(store, peer).ok(changed=True)
    store.edit_raw("BGPPeer", "peer", lambda raw: raw["metadata"].update(finalizers=["example.com/hold"]))
    assert not apply_without_writing(store, peer).ok(changed=False).warnings

    assert "example.com/hold" in apply(store, peer, state="absent").ok(changed=True).warnings
    assert store.raw("BGPPeer", "peer")["metadata"]["deletionTimestamp"]
    for options in ({"state": "absent"}, {"state": "absent", "check_mode": True}, {"state": "present"}):
        again = apply_without_writing(store, peer, **options).ok(changed=False)
        assert actions(again) == ["unchanged"]
        assert "BGPPeer peer is marked for deletion" in again.warnings
        assert "example.com/hold" in again.warnings


def test_a_finalizer_in_etcd_holds_nothing(etcd):
    peer = resource("BGPPeer", "peer", PEER, finalizers=["example.com/hold"], deletionTimestamp="2026-01-01T00:00:00Z")
    etcd.put(peer)
    assert not converge(etcd, peer, state="absent").warnings
    assert etcd.names("BGPPeer") == []
