"""Each release's CRDs default and prune differently; none may make a second run write."""

import pytest

from lab import crds, operations, resource

DEFINITIONS = [
    resource("BGPConfiguration", "default", {"asNumber": 64512, "nodeToNodeMeshEnabled": False}),
    resource(
        "BGPFilter", "filter", {"exportV4": [{"action": "Accept", "cidr": "192.0.2.0/24", "matchOperator": "In"}]}
    ),
    resource("BGPPeer", "secret", {**operations.PEER, "password": {"secretKeyRef": {"name": "bgp", "key": "a"}}}),
    resource("FelixConfiguration", "default", {"logSeverityScreen": "Info"}),
    resource("IPPool", "pool", {"cidr": "198.51.100.0/24", "vxlanMode": "Always"}),
    resource("IPReservation", "reserved", {"reservedCIDRs": ["198.51.100.0/30"]}),
]


@pytest.mark.parametrize("name", [crds.MINIMAL, *crds.REAL_SETS])
def test_every_operation_and_writable_kind_converges(kube_with, name):
    store = kube_with(name)
    for operation in operations.ALL.values():
        store.reset()
        operations.seed(store)
        operation.check(store, operation.run(store.connection))

    store.run("calico_resource", definition=DEFINITIONS).ok(changed=True)
    versions = store.versions()
    for state in ("present", "replaced"):
        store.run("calico_resource", definition=DEFINITIONS, state=state).ok(changed=False)
    assert store.versions() == versions


def test_v1_wins_where_both_groups_are_served(own_lab):
    store = own_lab.kubernetes(crds.MINIMAL)
    store.server.install([crds.minimal("BGPPeer", "projectcalico.org/v3")])
    create = operations.WRITES["create"]
    create.check(store, create.run(store.connection))

    chosen = {**store.calicoctl_env, "CALICO_API_GROUP": "projectcalico.org/v3"}
    assert operations.READS["list"].run({}, env=chosen).ok()["resources"] == []


def test_writing_without_crds_fails_and_says_so(kube_with):
    store = kube_with(crds.NONE)
    operations.WRITES["create"].run(store.connection).failure(("not_found", "unsupported"), "CRD").at_once()
    assert operations.READS["list"].run(store.connection).ok()["resources"] == []
