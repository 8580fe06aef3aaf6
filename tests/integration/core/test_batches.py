"""Large batches on real servers. Their order and dependencies are in the unit tests."""

import time

import pytest

from lab import faults, resource, run_module


def peers(count, **spec):
    return [resource("BGPPeer", f"peer-{n}", {"peerIP": "192.0.2.1", "asNumber": 65000, **spec}) for n in range(count)]


def stored_peers(store):
    return [name for name in store.names("BGPPeer") if name.startswith("peer-")]


def actions(result):
    return [outcome["action"] for outcome in result["outcomes"]]


def test_many_objects_are_read_by_list_and_written_once_each(front):
    def apply(definition, **options):
        front.requests.clear()
        result = run_module("calico_resource", definition=definition, ordered=False, **options, **front.connection)
        assert sum(request.is_read for request in front.requests) <= 4
        return result

    batch = [*peers(120, filters=["last"]), resource("BGPFilter", "last")]
    result = apply(batch, diff=True).ok(changed=True)
    assert actions(result) == ["created"] * 121
    assert result.names == [outcome["name"] for outcome in result["outcomes"]] == [o["metadata"]["name"] for o in batch]
    assert len(result["diff"]) == len(front.writes) == 121

    versions = front.store.versions()
    apply(batch).ok(changed=False)
    assert front.store.versions() == versions

    assert actions(apply(peers(120, asNumber=1)).ok(changed=True)) == ["updated"] * 120
    assert len(front.writes) == 120
    assert front.store.get("BGPPeer", "peer-119")["spec"] == {"peerIP": "192.0.2.1", "asNumber": 1, "filters": ["last"]}

    assert actions(apply(batch, state="absent").ok(changed=True)) == ["deleted"] * 121
    assert stored_peers(front.store) == []


def test_a_node_among_many_is_written_like_one_alone(store):
    names = [f"node-{number}" for number in range(100)]
    for name in [*names, "alone"]:
        store.add_node(name, labels={"rack": "a"}, asNumber=65001, kube_labels={"os": "linux"})
    for group in (names, ["alone"]):
        labelled = [resource("Node", name, labels={"new": "yes"}) for name in group]
        store.run("calico_resource", definition=labelled, ordered=False).ok(changed=True)

    listed, read = store.raw("Node", "node-7"), store.raw("Node", "alone")
    assert store.get("Node", "node-7")["metadata"]["labels"] == {"rack": "a", "os": "linux", "new": "yes"}
    assert listed["metadata"].get("annotations") == read["metadata"].get("annotations")
    assert listed["metadata"]["labels"] == read["metadata"]["labels"]


def test_an_object_that_cannot_be_decoded_is_not_taken_for_absent(kube):
    kube.put(peers(1)[0])
    damage = {"projectcalico.org/metadata": "{"}
    kube.edit_raw("BGPPeer", "peer-0", lambda raw: raw["metadata"].update(annotations=damage))
    kube.run("calico_resource", definition=peers(100), state="absent").failure("protocol", "BGPPeer peer-0")


def test_a_refused_write_stops_no_other_and_has_its_own_outcome(kube, front_for):
    front = front_for(kube)
    front.inject(faults.status(403), lambda request: request.is_write and b'"peer-3"' in request.body)
    result = run_module("calico_resource", definition=peers(20), ordered=False, **front.connection)
    result.failure("forbidden", "BGPPeer peer-3", changed=True)
    assert actions(result) == ["created"] * 3 + ["failed"] + ["created"] * 16
    assert result["outcomes"][3]["error_kind"] == "forbidden"
    assert len(kube.names("BGPPeer")) == 19


def test_every_overlapping_write_in_doubt_is_reported(front):
    front.inject(faults.applied_then(faults.stall), faults.writes)
    result = run_module("calico_resource", definition=peers(40), ordered=False, timeout=3, **front.connection)
    result.failure("timeout", changed=True)
    reported = {outcome["name"] for outcome in result["outcomes"] if outcome["action"] in ("created", "unknown")}
    assert len(reported) > 1
    assert set(stored_peers(front.store)) <= reported


def test_a_timeout_that_is_too_short_says_how_far_the_batch_got(front):
    front.inject(faults.preceded_by(lambda: time.sleep(0.02)))
    result = run_module("calico_resource", definition=peers(200), timeout=3, **front.connection)
    created = actions(result).count("created")
    result.failure("timeout", f"`timeout` ran out after {created} of 200 objects", "ordered: false", changed=True)
    assert "hung" not in result["msg"]
    assert created <= len(stored_peers(front.store)) <= len(result["outcomes"])


@pytest.mark.parametrize("check_mode", [False, True])
def test_an_object_too_large_for_the_datastore_is_refused_before_any_write(store, check_mode):
    addresses = [f"2001:db8:aaaa:bbbb:cccc:dddd:{n >> 16:x}:{n & 0xFFFF:x}/128" for n in range(45_000)]
    batch = [*peers(1), resource("IPReservation", "huge", {"reservedCIDRs": addresses})]
    result = store.run("calico_resource", definition=batch, check_mode=check_mode)
    result.failure("rejected", "IPReservation huge", "Nothing was written")
    assert store.names("BGPPeer") == []
