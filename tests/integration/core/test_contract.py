"""What every datastore must do alike: etcd, Kubernetes with v1 CRDs, and Kubernetes with native v3 CRDs."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import crds, faults, operations, resource, run_module
from lab.kinds import CLUSTER_KINDS
from lab.operations import PEER

VALID_SPECS = {
    "BGPConfiguration": {"logSeverityScreen": "Info"},
    "BGPPeer": PEER,
    "HostEndpoint": {"node": "node-1", "interfaceName": "eth0"},
    "IPPool": {"cidr": "198.51.100.0/24"},
    "KubeControllersConfiguration": {"controllers": {}},
}


@pytest.fixture(params=["etcd", "kube", "native"])
def store(request):
    if request.param == "native":
        return request.getfixturevalue("kube_with")(crds.MINIMAL_NATIVE)
    return request.getfixturevalue(request.param)


def read(store, kind, **options):
    return store.run("calico_resource_info", kind=kind, **options).ok(changed=False)


def write(store, definition, **options):
    return store.run("calico_resource", definition=definition, **options)


@pytest.mark.parametrize("name", operations.ALL)
def test_each_operation_works_and_a_second_run_writes_nothing(front, name):
    operation, store = operations.ALL[name], front.store
    first = operation.run(front.connection)
    operation.check(store, first)
    uses_a_crd = store.type == "kubernetes" and name != "get"
    group = {"api_group": store.api_version} if uses_a_crd else {}
    assert first["connection"] == {"datastore_type": store.type, "endpoint": front.url, "source": "options", **group}
    assert len(front.writes) == (1 if operation.action else 0)

    versions, front.requests = store.versions(), []
    operation.run(front.connection).ok(changed=False)
    assert not front.writes
    assert store.versions() == versions


@pytest.mark.parametrize("name", operations.WRITES)
def test_check_mode_predicts_the_real_run_and_writes_nothing(seeded, name):
    operation, versions = operations.WRITES[name], seeded.versions()
    predicted = operation.run(seeded.connection, check_mode=True, diff=True).ok(changed=True)
    assert seeded.versions() == versions
    real = operation.run(seeded.connection, diff=True).ok(changed=True)
    assert predicted["diff"] == real["diff"]
    assert operations.action_of(predicted) == operations.action_of(real)


def test_an_absent_object_is_an_empty_list(store):
    for kind in ("Node", "BGPPeer"):
        assert read(store, kind, name="nothing")["resources"] == []
        assert read(store, kind)["resources"] == []


def test_a_name_never_matches_a_longer_one(store):
    for name in ("rr", "rr-1", "rr.example"):
        store.put(resource("BGPPeer", name, PEER))
    assert read(store, "BGPPeer", name="rr").names == ["rr"]
    store.run("calico_resource", kind="BGPPeer", name="rr", state="absent").ok(changed=True)
    assert store.names("BGPPeer") == ["rr-1", "rr.example"]


def test_objects_come_out_in_v3_form(store):
    store.put(resource("BGPPeer", "router", PEER, labels={"rack": "a"}, annotations={"note": "hello"}))
    (peer,) = read(store, "BGPPeer", name="router")["resources"]
    assert (peer["apiVersion"], peer["kind"], peer["spec"]) == ("projectcalico.org/v3", "BGPPeer", PEER)
    metadata = peer["metadata"]
    assert (metadata["labels"], metadata["annotations"]) == ({"rack": "a"}, {"note": "hello"})
    assert metadata["resourceVersion"] == store.version("BGPPeer", "router")
    assert "managedFields" not in metadata
    assert read(store, "BGPPeer")["resources"] == [peer]


@pytest.mark.parametrize("kind", sorted(set(CLUSTER_KINDS) - {"BlockAffinity", "IPAMBlock", "IPAMHandle"}))
def test_every_kind_can_be_read(store, kind):
    store.put(resource(kind, "default", VALID_SPECS.get(kind, {})))
    assert [item["kind"] for item in read(store, kind)["resources"]] == [kind]


def test_a_namespaced_kind_is_listed_by_namespace_or_across_all(store):
    for namespace, name in [("web", "one"), ("web", "two"), ("web-2", "one")]:
        store.put(resource("NetworkSet", name, {"nets": ["192.0.2.0/24"]}, namespace=namespace))

    def found(**options):
        items = read(store, "NetworkSet", **options)["resources"]
        return sorted(f"{item['metadata']['namespace']}/{item['metadata']['name']}" for item in items)

    assert found() == ["web-2/one", "web/one", "web/two"]
    assert found(namespace="web") == ["web/one", "web/two"]
    assert found(namespace="web-2", name="one") == ["web-2/one"]


def test_a_created_object_has_what_calico_needs_to_update_it(store):
    write(store, resource("BGPPeer", "router", PEER)).ok(changed=True)
    raw = store.raw("BGPPeer", "router")
    assert raw["metadata"]["uid"]
    assert raw["metadata"]["creationTimestamp"]
    assert ("resourceVersion" in raw["metadata"]) == (store.type == "kubernetes")


def test_an_update_keeps_the_identity_and_other_writers_metadata(store):
    store.put(resource("BGPPeer", "router", PEER, labels={"theirs": "1"}, annotations={"note": "hello"}))
    before = store.raw("BGPPeer", "router")["metadata"]
    write(store, resource("BGPPeer", "router", {"asNumber": 65001}, labels={"ours": "2"})).ok(changed=True)
    after = store.get("BGPPeer", "router")["metadata"]
    assert (after["uid"], after["creationTimestamp"]) == (before["uid"], before["creationTimestamp"])
    assert (after["labels"], after["annotations"]) == ({"theirs": "1", "ours": "2"}, {"note": "hello"})


def test_a_write_in_between_is_kept(front):
    store = front.store

    def theirs():
        store.edit_raw("BGPPeer", "router", lambda peer: peer["spec"].update(node="node-1"))

    front.inject(faults.preceded_by(theirs), faults.writes, times=1)
    result = operations.WRITES["update"].run(front.connection).ok(changed=True)
    assert result["outcomes"][0]["attempts"] == 2
    assert store.get("BGPPeer", "router")["spec"] == {**PEER, "asNumber": 65001, "node": "node-1"}


@pytest.mark.parametrize("name", operations.WRITES)
def test_losing_the_race_to_the_same_change_is_no_change(front, name):
    operation = operations.WRITES[name]
    front.inject(faults.preceded_by(lambda: operation.run(front.store.connection)), faults.writes, times=1)
    result = operation.run(front.connection).ok(changed=False)
    assert len(front.writes) == 1
    assert operation.holds(front.store, result)


def test_an_object_that_is_deleted_under_a_patch_is_not_brought_back(front):
    front.inject(faults.preceded_by(lambda: front.store.delete("BGPPeer", "router")), faults.writes, times=1)
    result = operations.WRITES["update"].run(front.connection, state="patched").ok(changed=False)
    assert operations.action_of(result) == "skipped"
    assert front.store.names("BGPPeer") == []


def test_endless_conflict_is_reported_at_the_deadline(front):
    def theirs():
        front.store.edit_raw("Node", "node-1", lambda node: node["metadata"]["labels"].update(n=str(len(front.writes))))

    front.inject(faults.preceded_by(theirs), faults.writes)
    result = operations.WRITES["node"].run(front.connection, timeout=3).within(3)
    if result.get("action") == "unknown":  # the deadline fell while a write was on its way
        result.failure(("conflict", "timeout"), "Node node-1", changed=True)
    else:
        result.failure("conflict", "Node node-1")
    assert len(front.writes) > 1


def test_long_lists_come_in_pages(store, front_for):
    names = [f"set-{number:04}" for number in range(1100)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.put, [resource("GlobalNetworkSet", name, labels={"end": name[-1]}) for name in names]))
    front = front_for(store)
    assert run_module("calico_resource_info", kind="GlobalNetworkSet", **front.connection).ok().names == names
    assert len(list(filter(faults.reads, front.requests))) > 1
    assert read(store, "GlobalNetworkSet", selector="end == '9'").names == names[9::10]


def test_labels_that_calico_packed_into_an_annotation_are_read_and_rewritten(kube):
    packed = json.dumps({"labels": {"rack": "a", "old": "1"}})
    annotations = {"projectcalico.org/metadata": packed}
    kube.put(resource("BGPPeer", "router", PEER, labels={"rack": "stale"}, annotations=annotations))
    assert read(kube, "BGPPeer")["resources"][0]["metadata"]["labels"] == {"rack": "a", "old": "1"}

    write(kube, resource("BGPPeer", "router", labels={"rack": "b", "old": None})).ok(changed=True)
    metadata = kube.raw("BGPPeer", "router")["metadata"]
    # Calico before v3.28 reads the first, and later releases the second.
    assert metadata["labels"] == {"rack": "b"}
    assert json.loads(metadata["annotations"]["projectcalico.org/metadata"])["labels"] == {"rack": "b"}


def test_native_crds_get_no_metadata_annotation(kube_with):
    store = kube_with(crds.MINIMAL_NATIVE)
    write(store, resource("BGPPeer", "router", PEER, labels={"rack": "a"})).ok(changed=True)
    metadata = store.raw("BGPPeer", "router")["metadata"]
    assert "annotations" not in metadata
    assert read(store, "BGPPeer")["resources"][0]["metadata"]["uid"] == metadata["uid"]


def test_deleting_an_object_that_a_finalizer_holds_is_a_change_only_once(kube):
    kube.put(resource("BGPPeer", "router", PEER, finalizers=["example.com/hold"]))
    operations.WRITES["delete"].run(kube.connection, timeout=5).ok(changed=True)
    versions = kube.versions()
    assert "example.com/hold" in operations.WRITES["delete"].run(kube.connection, timeout=5).ok(changed=False).warnings
    assert kube.versions() == versions
