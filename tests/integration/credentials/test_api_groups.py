"""Which CRDs are used where both of Calico's groups are served."""

import pytest

from lab import Lab, crds, faults, operations, resource
from lab.kinds import CRD_V1, V3, plural

CREATE = operations.WRITES["create"]


@pytest.fixture(scope="module")
def server_with_both(tmp_path_factory, pki):
    with Lab(tmp_path_factory.mktemp("lab"), pki) as lab:
        store = lab.kubernetes(crds.NONE)
        kinds = ("BGPPeer", "ClusterInformation")
        store.server.install([crds.minimal(kind, group) for kind in kinds for group in (CRD_V1, V3)])
        yield store


@pytest.fixture
def cluster(server_with_both):
    """cluster(old, new) gives each group that `datastoreReady`, or with None no ClusterInformation."""

    def prepare(old, new):
        server_with_both.reset()
        for group, ready in ((CRD_V1, old), (V3, new)):
            if ready is not None:
                document = resource("ClusterInformation", "default", {"datastoreReady": ready}) | {"apiVersion": group}
                server_with_both.client.call("POST", f"/apis/{group}/clusterinformations", document).json()
        return server_with_both

    return prepare


def assert_created_in(group, store, result):
    assert result.ok(changed=True)["connection"]["api_group"] == group
    found = {each: store.client.call("GET", f"/apis/{each}/{plural('BGPPeer')}/new").status for each in (CRD_V1, V3)}
    assert found == {CRD_V1: 404, V3: 404, group: 200}


@pytest.mark.parametrize(
    ("old", "new", "live"),
    [(False, True, V3), (None, True, V3), (True, True, CRD_V1), (True, None, CRD_V1), (None, None, CRD_V1)],
    ids=["migrated", "old one emptied", "aggregated", "not yet migrated", "not yet started"],
)
def test_the_live_group_is_used(cluster, old, new, live):
    store = cluster(old, new)
    result = CREATE.run(store.connection)
    assert_created_in(live, store, result)
    assert not result.warnings
    versions = store.versions()
    CREATE.run(store.connection).ok(changed=False)
    assert store.versions() == versions


def test_a_migration_under_way_is_warned_of(cluster):
    store = cluster(False, False)
    result = CREATE.run(store.connection)
    assert_created_in(CRD_V1, store, result)
    assert "locked" in result.warnings


@pytest.mark.parametrize("choice", [{"api_group": V3}, {"env": {"CALICO_API_GROUP": V3}}], ids=["option", "variable"])
def test_a_given_group_is_used_without_asking(cluster, front_for, choice):
    front = front_for(cluster(True, None))
    assert_created_in(V3, front.store, CREATE.run(front.connection, on_harm="ignore", **choice))
    assert all(request.path.startswith(f"/apis/{V3}/") for request in front.requests)


def test_a_dead_aggregated_server_matters_only_when_the_old_group_is_locked(cluster, front_for):
    front = front_for(cluster(None, None))
    front.inject(faults.status(503), lambda request: request.path.startswith(f"/apis/{V3}/"))
    assert_created_in(CRD_V1, front.store, CREATE.run(front.connection))
    cluster(False, True)
    CREATE.run(front.connection, timeout=1).failure("unavailable", "api_group")


def test_one_group_costs_no_further_request(kube, front_for):
    front = front_for(kube)
    operations.READS["list"].run(front.connection).ok()
    assert [request.path.partition("?")[0] for request in front.requests] == ["/apis", kube.path("BGPPeer")]
