"""What calico_resource refuses, how it says so, and that it has then written nothing."""

import pytest
from resource_samples import PEER, RULE, apply, apply_without_writing, converge, spec_of

from lab import crds, resource

SOUND = resource("BGPPeer", "sound", PEER)
POOL = {"cidr": "10.1.0.0/16", "blockSize": 24}


def refusal(store, *documents, **options):
    """Behind a sound object, which must not be written either."""
    return apply_without_writing(store, [SOUND, *documents], **options)


@pytest.mark.parametrize("check_mode", [False, True])
def test_every_problem_of_a_batch_is_listed_with_its_path_value_and_rule(store, check_mode):
    store.put(resource("BGPPeer", "stored", PEER))
    store.put(resource("IPPool", "stored", POOL))
    result = refusal(
        store,
        resource("IPPool", "fruit", {"cidr": "banana", "ipipMode": "always"}),
        resource("BGPFilter", "deep", {"importV4": [RULE, {**RULE, "cidr": "192.0.2.1/24"}]}),
        resource("BGPPeer", "Capital", PEER),
        resource("BGPPeer", "dotted", {"peerIP": "192.0.2.1", "asNumber": 1.10}),
        resource("FelixConfiguration", "default", {"reportingInterval": 30}, labels={"a": "b c"}),
        # These are wrong only beside what is stored.
        resource("BGPPeer", "stored", {"peerIP": None, "peerSelector": "all()"}),
        resource("IPPool", "inside", {"cidr": "10.1.1.0/24"}),
        check_mode=check_mode,
    )
    result.failure(
        "invalid_argument",
        "9 problems, so nothing was written",
        "IPPool fruit: spec.cidr: 'banana' must be an IP network in CIDR form",
        "IPPool fruit: spec.ipipMode: 'always' must be one of Never, Always, CrossSubnet. Did you mean 'Always'?",
        "BGPFilter deep: spec.importV4[1].cidr: '192.0.2.1/24' must not have host bits set",
        "Definition 4 (BGPPeer): metadata.name: 'Capital' must be lower-case",
        "BGPPeer dotted: spec.asNumber: 1.1 must be an AS number, not a decimal number",
        "FelixConfiguration default: spec.reportingInterval: 30 must be a duration with its unit",
        "FelixConfiguration default: metadata.labels.a: 'b c' must be",
        "BGPPeer stored: spec.asNumber: 65000 must not be set together with spec.peerSelector",
        "IPPool inside: spec.cidr: '10.1.1.0/24' overlaps IPPool stored",
    )
    assert result["outcomes"] == []


def test_an_objects_own_problem_does_not_hide_its_overlap(store):
    store.put(resource("IPPool", "stored", POOL))
    small = resource("IPPool", "small", {"cidr": "10.1.1.0/28"})
    refusal(store, small).failure("invalid_argument", "is too small", "overlaps IPPool stored")


def test_a_missing_node_does_not_hide_the_other_problems(store):
    store.put(resource("IPPool", "stored", POOL))
    result = refusal(store, resource("Node", "a"), resource("Node", "b"), resource("IPPool", "inside", POOL))
    result.failure("invalid_argument", "3 problems", "Node a: not found", "Node b: not found", "overlaps")


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            resource("BGPPeer", "a", {"peerIPs": "192.0.2.1"}),
            "spec.peerIPs is not a known field. Did you mean 'peerIP'",
        ),
        (resource("BGPFilter", "a", {"exportV4": [{**RULE, "sorce": "x"}]}), "Did you mean 'source'"),
        (resource("Node", "a", {"asNumber": 1}), "spec.asNumber is not a known field. It belongs under spec.bgp"),
        (resource("BGPPeer", "a", lables={}), "metadata.lables is not a known field. Did you mean 'labels'"),
        (resource("BGPPeer", "a", {"teleport": True}), "set allow_unknown_fields"),
        (resource("BGPPeeer", "a"), "Did you mean 'BGPPeer'"),
        ({**SOUND, "apiVersion": "projectcalico.org/v1"}, "must be one of projectcalico.org/v3"),
    ],
)
def test_a_misspelling_suggests_the_right_word(etcd, document, words):
    refusal(etcd, document).failure("invalid_argument", words)


@pytest.fixture(params=["etcd", crds.MINIMAL])
def schemaless(request, kube_with):
    return request.getfixturevalue("etcd") if request.param == "etcd" else kube_with(request.param)


def test_allow_unknown_fields_stores_a_newer_field_and_later_patches_keep_it(schemaless):
    newer = {**PEER, "teleport": {"hops": "3"}}
    converge(schemaless, resource("BGPPeer", "peer", newer), allow_unknown_fields=True)
    converge(schemaless, resource("BGPPeer", "peer", {"asNumber": 1}))
    assert spec_of(schemaless, "BGPPeer", "peer") == {**newer, "asNumber": 1}
    converge(schemaless, resource("BGPPeer", "peer", PEER), state="replaced")
    assert spec_of(schemaless, "BGPPeer", "peer") == PEER


def test_allow_unknown_fields_still_checks_known_fields_and_metadata(etcd):
    peer = resource("BGPPeer", "peer", {"peerIP": "banana", "teleport": True}, lables={})
    refusal(etcd, peer, allow_unknown_fields=True).failure("invalid_argument", "2 problems", "banana", "lables")


@pytest.mark.parametrize("field", [{"teleport": True}, {"keepaliveTime": "10s"}])
def test_a_field_that_the_clusters_crd_would_drop_is_refused(kube_with, field):
    result = refusal(kube_with("v3.31.5"), resource("BGPPeer", "peer", PEER | field), allow_unknown_fields=True)
    result.failure("invalid_argument", f"spec.{next(iter(field))} is not a field in this cluster's CRD")


def test_etcd_follows_the_clusters_release(etcd):
    peer = resource("BGPPeer", "peer", {**PEER, "keepaliveTime": "10s"})
    etcd.install_calico("v3.31.5")
    refusal(etcd, peer).failure("invalid_argument", "spec.keepaliveTime is not a field of Calico v3.31")
    etcd.install_calico("v3.32.1")
    converge(etcd, peer)


@pytest.fixture(params=["etcdv3", "kubernetes"])
def store_of_release(request, kube_with):
    def store_of(release):
        in_etcd = request.param == "etcdv3"
        store = request.getfixturevalue("etcd") if in_etcd else kube_with(release.replace("33.0", "33-branch"))
        store.install_calico(release)
        return store

    return store_of


def test_a_v3_33_cluster_takes_its_own_choices_and_an_older_one_does_not(store_of_release):
    routes = resource("BGPConfiguration", "default", {"programClusterRoutes": "EnabledIPIPOnly"})
    refusal(store_of_release("v3.32.1"), routes).failure("invalid_argument", "It came with Calico v3.33")
    newest = store_of_release("v3.33.0")
    converge(newest, [routes, resource("FelixConfiguration", "default", {"bpfAttachType": "Netkit"})])
    converge(newest, resource("FelixConfiguration", "default", {"healthPort": 9098}))


@pytest.mark.parametrize(
    ("stored", "wanted", "state", "words"),
    [
        (POOL, {"cidr": "10.2.0.0/16"}, "present", "spec.cidr: '10.2.0.0/16' cannot be changed from '10.1.0.0/16'"),
        (POOL, {"blockSize": 26}, "patched", "spec.blockSize: 26 cannot be changed from 24"),
        (POOL, {"blockSize": None}, "present", "spec.blockSize: 26 cannot be changed from 24"),
        (POOL, {"cidr": POOL["cidr"]}, "replaced", "spec.blockSize: 26 cannot be changed from 24"),
        ({"cidr": POOL["cidr"]}, POOL, "present", "spec.blockSize: 24 cannot be changed from 26"),
        (POOL, {"cidr": None}, "present", "spec.cidr is required"),
        ({**POOL, "allowedUses": ["LoadBalancer"]}, POOL, "replaced", "cannot be changed from LoadBalancer"),
    ],
)
def test_some_of_a_pools_fields_cannot_change(store, stored, wanted, state, words):
    store.put(resource("IPPool", "pool", stored))
    refusal(store, resource("IPPool", "pool", wanted), state=state).failure("invalid_argument", words)


def test_a_label_that_kubernetes_shadows_cannot_change(store):
    store.add_node("node-1")
    node = resource("Node", "node-1", labels={"kubernetes.io/os": "windows"})
    refusal(store, node).failure("invalid_argument", "shadowed", "kubectl")


def test_a_fault_that_is_already_stored_warns_and_blocks_no_other_edit(store):
    store.put(resource("BGPPeer", "peer", {**PEER, "nodeSelector": "(("}))
    assert "already stored like that" in converge(store, resource("BGPPeer", "peer", {"asNumber": 1})).warnings
    refusal(store, resource("BGPPeer", "peer", {"nodeSelector": "((("})).failure("invalid_argument", "nodeSelector")
    assert not converge(store, resource("BGPPeer", "peer", {"nodeSelector": None})).warnings


def test_a_peers_filter_must_exist_by_the_time_the_peer_is_written(store):
    peer, rules = resource("BGPPeer", "peer", {**PEER, "filters": ["rules"]}), resource("BGPFilter", "rules")
    refusal(store, peer, rules).failure("invalid_argument", "spec.filters[0]: 'rules' names a BGPFilter that does not")
    assert "'rules'" in apply(store, peer, allow_missing_filters=True, check_mode=True).ok(changed=True).warnings
    converge(store, [rules, peer])


@pytest.mark.parametrize(
    ("kind", "name", "state", "alternative"),
    [
        ("Node", "node-2", "present", "calico_node with wait: true"),
        ("Node", "node-1", "absent", "calico_node with"),
        ("Node", "node-1", "replaced", "state: present"),
        ("CalicoNodeStatus", "status", "present", "kubectl"),
        ("ClusterInformation", "default", "absent", "calicoctl"),
        ("WorkloadEndpoint", "pod", "present", "calicoctl"),
    ],
)
def test_an_unsupported_operation_names_the_alternative(seeded, kind, name, state, alternative):
    seeded.put(resource("IPPool", "pool", POOL))
    router = resource("BGPPeer", "router", {"peerSelector": "all()"} if state == "replaced" else {"asNumber": 1})
    result = apply_without_writing(seeded, [router, resource(kind, name)], state=state)
    result.failure("unsupported", kind, alternative)
