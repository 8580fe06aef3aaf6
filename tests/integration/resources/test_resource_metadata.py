"""The metadata that Calico's own clients rely on."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from resource_samples import PEER, apply, apply_without_writing, converge

from lab import crds, resource

PACKED = "projectcalico.org/metadata"
FOREIGN = {"uid": "11111111-2222-4333-8444-555555555555", "creationTimestamp": "2001-01-01T00:00:00Z"}


def is_recent(timestamp):
    moment = datetime.strptime(timestamp, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC)
    return abs(datetime.now(UTC) - moment) < timedelta(minutes=5)


def both_copies(kube, part):
    metadata = kube.raw("BGPPeer", "peer")["metadata"]
    packed = json.loads(metadata["annotations"].pop(PACKED))
    return metadata.get(part, {}), packed.get(part, {})


def test_etcd_gets_a_new_uid_and_time_that_updates_keep(etcd):
    apply(etcd, [resource("BGPPeer", name, PEER, resourceVersion="7", **FOREIGN) for name in "ab"]).ok(changed=True)
    first, second = (etcd.raw("BGPPeer", name)["metadata"] for name in "ab")
    assert set(first) == {"name", "uid", "creationTimestamp"}
    assert uuid.UUID(first["uid"]).version == 4
    assert len({first["uid"], second["uid"], FOREIGN["uid"]}) == 3
    assert is_recent(first["creationTimestamp"])

    converge(etcd, resource("BGPPeer", "a", {"peerSelector": "all()"}, **FOREIGN), state="replaced")
    assert etcd.raw("BGPPeer", "a") == resource("BGPPeer", spec={"peerSelector": "all()"}, **first)


def test_an_update_in_etcd_supplies_the_uid_and_time_that_calicoctl_needs(etcd):
    etcd.put(resource("BGPPeer", "peer", PEER))
    etcd.edit_raw("BGPPeer", "peer", lambda raw: raw.update(metadata={"name": "peer", "creationTimestamp": None}))
    converge(etcd, resource("BGPPeer", "peer", {"asNumber": 1}))
    metadata = etcd.raw("BGPPeer", "peer")["metadata"]
    assert uuid.UUID(metadata["uid"]).version == 4
    assert is_recent(metadata["creationTimestamp"])


def test_kubernetes_gets_both_copies_of_labels_and_annotations(kube):
    converge(kube, resource("BGPPeer", "peer", PEER, labels={"a": "1", "b": "2"}, annotations={"note": "x"}))
    assert both_copies(kube, "labels") == ({"a": "1", "b": "2"},) * 2
    assert both_copies(kube, "annotations") == ({"note": "x"},) * 2
    converge(kube, resource("BGPPeer", "peer", labels={"a": None, "b": "3"}, annotations={"note": None}))
    assert both_copies(kube, "labels") == ({"b": "3"},) * 2
    assert both_copies(kube, "annotations") == ({},) * 2


def test_the_annotations_copy_of_a_label_wins(kube):
    packed = {PACKED: json.dumps({"labels": {"rack": "a", "inner": "x"}})}
    kube.put(resource("BGPPeer", "peer", PEER, labels={"rack": "b"}, annotations=packed))
    apply_without_writing(kube, resource("BGPPeer", "peer", labels={"rack": "a", "inner": "x"})).ok(changed=False)
    converge(kube, resource("BGPPeer", "peer", labels={"rack": "b", "inner": None}))
    assert both_copies(kube, "labels") == ({"rack": "b"},) * 2


def test_native_crds_get_plain_metadata(kube_with):
    store = kube_with(crds.MINIMAL_NATIVE)
    (shown,) = converge(store, resource("BGPPeer", "peer", PEER, labels={"a": "1"}))["resources"]
    metadata = store.raw("BGPPeer", "peer")["metadata"]
    assert (metadata["labels"], metadata.get("annotations")) == ({"a": "1"}, None)
    assert shown["metadata"]["uid"] == metadata["uid"]


def test_what_others_keep_in_the_metadata_survives(store):
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": FOREIGN["uid"]}
    others = {"ownerReferences": [owner], "finalizers": ["example.com/hold"], "labels": {"theirs": "x"}}
    apply(store, resource("BGPPeer", "peer", PEER)).ok(changed=True)
    store.edit_raw("BGPPeer", "peer", lambda raw: raw["metadata"].update(others))
    converge(store, resource("BGPPeer", "peer", {"peerSelector": "all()"}), state="replaced")
    assert store.raw("BGPPeer", "peer")["metadata"].items() >= others.items()
