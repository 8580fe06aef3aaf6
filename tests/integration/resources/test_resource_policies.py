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
    live_through(kube_with(crds.MINIMAL_NATIVE), "v3.32.1")


@pytest.mark.parametrize(("release", "stored"), [("v3.28.5", "default.x"), ("v3.31.5", "default.x"), ("v3.32.1", "x")])
def test_a_policy_is_stored_under_its_releases_name(store, release, stored):
    store.install_calico(release)
    converge(store, policy("x"))
    assert store.names("GlobalNetworkPolicy") == [stored]


def test_without_a_version_a_policy_is_stored_as_every_release_reads_it(store):
    assert "no Calico version" in converge(store, policy("x")).warnings
    assert store.names("GlobalNetworkPolicy") == ["default.x"]


# Enough to be read by one list. They are missing, and stay so.
PADDING = [policy(f"padding-{number}") for number in range(100)]


def patch(store, name, padding):
    """What becomes of a patch to that policy."""
    return actions(apply(store, [policy(name, {"order": 7}), *padding], state="patched", verbosity=0).ok())[0]


@pytest.mark.parametrize("padding", [[], PADDING], ids=["get", "list"])
@pytest.mark.parametrize(("first", "second"), [("x", "default.x"), ("default.x", "x")])
def test_before_v3_32_both_spellings_name_one_policy(store, first, second, padding):
    store.install_calico("v3.31.5")
    apply(store, policy(first)).ok(changed=True)
    apply_without_writing(store, policy(second)).ok(changed=False)
    assert [patch(store, name, padding) for name in (second, first)] == ["updated", "unchanged"]
    assert store.run("calico_resource_info", kind="gnp").ok().names == [first]
    apply(store, policy(second), state="absent").ok(changed=True)
    assert store.names("GlobalNetworkPolicy") == []


def test_one_task_may_not_spell_a_policy_both_ways(store):
    store.install_calico("v3.31.5")
    apply_without_writing(store, [policy("x"), policy("default.x")]).failure("invalid_argument", "the same policy")


@pytest.mark.parametrize("padding", [[], PADDING], ids=["get", "list"])
def test_from_v3_32_the_spellings_name_two_policies(store, padding):
    store.install_calico("v3.32.1")
    apply(store, policy("default.x")).ok(changed=True)
    assert patch(store, "x", padding) == "skipped"
    assert actions(apply(store, [policy("x"), policy("default.x")]).ok()) == ["created", "unchanged"]
    assert [patch(store, name, padding) for name in ("x", "default.x")] == ["updated", "updated"]


@pytest.mark.parametrize("padding", [[], PADDING], ids=["get", "list"])
def test_after_an_upgrade_a_policy_is_found_under_its_old_name(store, padding):
    store.install_calico("v3.31.5")
    apply(store, policy("x")).ok(changed=True)
    store.install_calico("v3.32.1")
    apply_without_writing(store, policy("x"), state="replaced").ok(changed=False)
    assert patch(store, "x", padding) == "updated"
    assert store.names("GlobalNetworkPolicy") == ["default.x"]


def test_a_policy_from_before_names_were_recorded_keeps_its_name_in_another_tier(store):
    store.install_calico("v3.28.5")
    apply(store, policy("x")).ok(changed=True)
    store.install_calico("v3.32.1")
    converge(store, [resource("Tier", "edge"), policy("x", {"tier": "edge", **RULES})])
    assert store.run("calico_resource_info", kind="gnp").ok().names == ["x"]


def test_previous_takes_back_a_new_rule_list_and_its_type(store):
    store.install_calico()
    apply(store, policy("x")).ok()
    before = store.get("GlobalNetworkPolicy", "default.x")["spec"]
    changed = converge(store, policy("x", {**RULES, "order": 1.5, "egress": [{"action": "Deny"}]}))
    assert changed["resources"][0]["spec"]["types"] == ["Ingress", "Egress"]
    assert not apply(store, changed["previous"]).ok(changed=True).warnings
    assert store.get("GlobalNetworkPolicy", "default.x")["spec"] == before


@pytest.mark.parametrize("check_mode", [False, True])
def test_a_missing_namespace_and_tier_are_named_before_any_write(kube, check_mode):
    kube.install_calico()
    definitions = [
        resource("GlobalNetworkSet", "first"),
        resource("NetworkSet", "offices", namespace="nowhere"),
        policy("edge.x", {"tier": "edge"}),
    ]
    result = apply_without_writing(kube, definitions, check_mode=check_mode)
    result.failure("not_found", "NetworkSet nowhere/offices: metadata.namespace", "spec.tier: 'edge'").at_once()


def test_without_the_right_to_read_namespaces_a_dry_run_finds_the_missing_one(kube):
    definitions = [resource("NetworkSet", "offices", namespace=name) for name in ("default", "nowhere")]
    as_writer = {**kube.connection_as("set-writer"), "on_harm": "ignore"}
    apply_without_writing(kube, definitions, **as_writer).failure("not_found", "namespace 'nowhere'").at_once()
    apply(kube, definitions[0], **as_writer).ok(changed=True)


def test_a_tier_is_deleted_only_after_its_policies(store):
    store.install_calico()
    store.add_namespace("web")
    tier, member = resource("Tier", "edge"), resource("NetworkPolicy", "edge.x", {"tier": "edge"}, namespace="web")
    apply(store, [tier, member]).ok(changed=True)
    apply_without_writing(store, tier, state="absent").failure("in_use", "NetworkPolicy web/edge.x").at_once()
    assert actions(converge(store, [tier, member], state="absent", ordered=False)) == ["deleted"] * 2
