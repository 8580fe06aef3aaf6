"""Large batches on real servers. Their order and dependencies are in the unit tests."""

import base64
import json
import re
import time

import pytest

from lab import faults, resource, run_module
from lab.front import relay
from lab.modules import start_module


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
        # The guard adds a list of each kind that sessions and filters depend on, and the release.
        assert sum(request.is_read for request in front.requests) <= 4 + (7 if result["changed"] else 0)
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


def test_an_identity_that_may_not_list_reads_each_object(kube):
    kube.put(peers(1)[0])
    result = run_module("calico_resource", definition=peers(100), ordered=False, **kube.connection_as("peer-writer"))
    assert actions(result.ok(changed=True)) == ["unchanged"] + ["created"] * 99
    assert 403 in [entry["status"] for entry in result["trace"] if "/bgppeers?limit=" in entry["url"]]
    assert len(stored_peers(kube)) == 100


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


def written_peer(exchange):
    target = exchange.path.encode() + exchange.body
    if exchange.server.store.type == "etcdv3":
        target = base64.b64decode(json.loads(exchange.body)["compare"][0]["key"])
    return re.search(rb"peer-\d+", target)[0].decode()


def test_overlapping_writes_under_faults_are_each_made_once_and_lose_no_update(store, front_for):
    front, batch = front_for(store), peers(120)
    names = [peer["metadata"]["name"] for peer in batch]
    mishaps = ["reply lost", "rival", "500 after it", "request lost", "429", "none"]
    pending, applied = {}, []

    def rival(name, label):
        if store.get("BGPPeer", name):
            store.edit_raw("BGPPeer", name, lambda raw: raw["metadata"].setdefault("labels", {}).update({label: "yes"}))
        else:
            store.put(resource("BGPPeer", name, {"peerIP": "192.0.2.9", "asNumber": 9}, labels={label: "yes"}))

    def misbehave(exchange):
        name = written_peer(exchange)
        mishap, label = pending.pop(name, ("none", ""))
        if mishap in ("request lost", "429"):
            return faults.status(429)(exchange) if mishap == "429" else exchange.reset()
        if mishap == "rival":
            rival(name, label)
        reply = exchange.forward()
        if reply.status < 300 and (store.type == "kubernetes" or b"succeeded" in reply.body):
            applied.append(name)
        if mishap == "500 after it":
            return faults.status(500)(exchange)
        return exchange.reset() if mishap == "reply lost" else exchange.answer(reply)

    def apply(label, definition, **options):
        pending.update({name: (mishaps[number % len(mishaps)], label) for number, name in enumerate(names)})
        applied.clear()
        result = run_module("calico_resource", definition=definition, ordered=False, **options, **front.connection)
        result.ok(changed=True)
        assert (pending, sorted(applied)) == ({}, sorted(names))
        return actions(result)

    front.inject(misbehave, faults.writes)
    contested = names[1 :: len(mishaps)]
    assert apply("first", batch) == ["updated" if name in contested else "created" for name in names]
    assert apply("second", peers(120, asNumber=1)) == ["updated"] * 120
    for name in names:
        stored = store.get("BGPPeer", name)
        assert stored["spec"] == {"peerIP": "192.0.2.1", "asNumber": 1}
        assert list(stored["metadata"].get("labels", {})) == (["first", "second"] if name in contested else [])
    assert apply("third", batch, state="absent") == ["deleted"] * 120
    assert stored_peers(store) == []


def test_a_signal_reports_each_write_under_way_and_blames_no_server(etcd, front_for):
    front = front_for(etcd)
    front.inject(relay, faults.writes, times=20)
    front.inject(faults.applied_then(faults.stall), faults.writes)
    run = start_module("calico_resource", definition=peers(90), ordered=False, **front.connection)
    while len(stored_peers(etcd)) < 36 and run.process.poll() is None:
        time.sleep(0.01)
    run.process.terminate()
    result = run.result().failure("timeout", "SIGTERM", changed=True)
    assert sorted(actions(result)) == ["created"] * 20 + ["unknown"] * 16 + ["untried"] * 54
    assert "hung" not in result["msg"]


@pytest.mark.parametrize(("ordered", "delay"), [(True, 0.02), (False, 0.3)])
def test_a_timeout_that_is_too_short_says_how_far_the_batch_got(front, ordered, delay):
    front.inject(faults.preceded_by(lambda: time.sleep(delay)), faults.writes)
    result = run_module("calico_resource", definition=peers(200), ordered=ordered, timeout=3, **front.connection)
    created = actions(result).count("created")
    result.failure("timeout", f"`timeout` ran out after {created} of 200 objects", changed=True)
    assert ("ordered: false" in result["msg"]) == ordered
    assert "hung" not in result["msg"]
    assert created <= len(stored_peers(front.store)) <= len(result["outcomes"])
