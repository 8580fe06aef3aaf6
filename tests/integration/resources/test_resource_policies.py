"""Policies, tiers, network sets and host endpoints. test_resource_verdicts.py holds their fields to calicoctl's."""

import pytest
from resource_samples import actions, apply, apply_without_writing, converge

from lab import crds, resource

RULES = {"ingress": [{"action": "Allow", "protocol": "TCP", "destination": {"ports": [443]}}]}
EVERY_KIND = [
    resource("Tier", "edge", {"order": 100}),
    resource("GlobalNetworkSet", "offices", {"nets": ["192.0.2.0/24"]}),
    resource("NetworkSet", "offices", {"nets": ["192.0.2.0/24"]}, namespace="web"),
    resource("GlobalNetworkPolicy", "https", RULES),
    resource("NetworkPolicy", "edge.https", {"tier": "edge", **RULES}, namespace="web"),
    resource("StagedGlobalNetworkPolicy", "edge.https", {"tier": "edge", **RULES}),
    resource("StagedNetworkPolicy", "https", RULES, namespace="web"),
    resource("StagedKubernetesNetworkPolicy", "https", {"ingress": [{"ports": [{"port": 443}]}]}, namespace="web"),
    resource("HostEndpoint", "gateway", {"node": "gateway", "interfaceName": "eth0"}),
    resource("KubeControllersConfiguration", "default", {"controllers": {"node": {}}}),
]


def policy(name, spec=None):
    return resource("GlobalNetworkPolicy", name, RULES if spec is None else spec)


def live_through(store, release):
    store.install_calico(release)
    store.add_namespace("web")
    empty = store.versions()
    quietly = {"on_harm": "ignore"}

    assert actions(converge(store, EVERY_KIND, **quietly)) == ["created"] * 10
    labelled = [{**each, "metadata": {**each["metadata"], "labels": {"team": "a"}}} for each in EVERY_KIND]
    assert actions(converge(store, labelled, state="replaced", **quietly)) == ["updated"] * 10
    deleted = converge(store, EVERY_KIND[::-1], state="absent", **quietly)
    assert store.versions() == empty

    assert actions(apply(store, deleted["previous"], **quietly).ok()) == ["created"] * 10
    apply_without_writing(store, labelled, state="replaced", **quietly).ok(changed=False)


def test_each_kind_is_created_changed_deleted_and_restored(store):
    live_through(store, "v3.31.5")


def test_so_it_is_with_native_crds(kube_with):
    live_through(
        kube_with("v3.32.1-native-v3" if crds.default_set() != crds.MINIMAL else crds.MINIMAL_NATIVE), "v3.32.1"
    )


@pytest.mark.parametrize(("release", "stored"), [("v3.28.5", "default.x"), ("v3.31.5", "default.x"), ("v3.32.1", "x")])
def test_a_policy_is_stored_under_its_releases_name(store, release, stored):
    store.install_calico(release)
    converge(store, policy("x"))
    assert store.names("GlobalNetworkPolicy") == [stored]
