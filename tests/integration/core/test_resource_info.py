"""calico_resource_info: kinds and selectors."""

import pytest

from lab import resource, run_module

NODES = {
    "rr-1": {"role": "reflector", "rack": "east-1"},
    "rr-2": {"role": "reflector", "rack": "west-1"},
    "worker-1": {"rack": "east-2", "example.com/gpu": ""},
    "worker-2": {},
}
SELECTIONS = {
    "all()": "rr-1 rr-2 worker-1 worker-2",
    "!all()": "",
    "role == 'reflector'": "rr-1 rr-2",
    'role != "reflector"': "worker-1 worker-2",
    "has(example.com/gpu)": "worker-1",
    "!has(rack)": "worker-2",
    "rack in {'east-1', 'east-2'}": "rr-1 worker-1",
    "rack not in {'east-1'}": "rr-2 worker-1 worker-2",
    "rack contains 'st-1'": "rr-1 rr-2",
    "rack starts with 'east'": "rr-1 worker-1",
    "rack ends with '-2'": "worker-1",
    "!has(rack) || has(role) && rack == 'west-1'": "rr-2 worker-2",
    "(!has(rack) || has(role)) && rack == 'west-1'": "rr-2",
    "kubernetes.io/hostname == 'worker-2'": "worker-2",
}


def test_selectors_see_calicos_labels_and_kubernetes_ones(store):
    for name, labels in NODES.items():
        store.add_node(name, labels=labels)
    found = {
        selector: " ".join(store.run("calico_resource_info", kind="Node", selector=selector).ok().names)
        for selector in SELECTIONS
    }
    assert found == SELECTIONS


def test_a_name_and_a_selector_must_both_match(store):
    store.add_node("rr-1", labels={"role": "reflector"})
    assert store.run("calico_resource_info", kind="Node", name="rr-1", selector="has(role)").ok().names == ["rr-1"]
    assert store.run("calico_resource_info", kind="Node", name="rr-1", selector="has(rack)").ok().names == []


@pytest.mark.parametrize("kind", ["BGPPeer", "bgppeer", "BGPPEERS", "bgpp", "bp"])
def test_a_kind_is_named_in_any_case_in_the_plural_or_by_alias(seeded, kind):
    assert seeded.run("calico_resource_info", kind=kind).ok().names == ["router"]


def test_a_pool_is_shown_with_calicos_defaults(store):
    store.put(resource("IPPool", "pool", {"cidr": "198.51.100.0/24"}))
    (pool,) = store.run("calico_resource_info", kind="IPPool").ok()["resources"]
    assert (pool["spec"]["blockSize"], pool["spec"]["nodeSelector"]) == (26, "all()")


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"kind": "BGPPear"}, "BGPPeer"),
        ({"kind": "Node", "selector": "rack = 'a'"}, "selector"),
        ({"kind": "Node", "selector": "(("}, "selector"),
        ({"kind": "Node", "namespace": "web"}, "namespace"),
        ({}, "kind"),
    ],
)
def test_a_bad_question_is_refused_before_connecting(etcd, front_for, options, word):
    front = front_for(etcd)
    run_module("calico_resource_info", **options, **front.connection).failure("invalid_argument", word)
    assert not front.arrivals
