"""Writes whose outcome the module can't see."""

import signal
import threading

import pytest

from lab import faults, operations, resource, run_module
from lab.front import relay
from lab.operations import PEER, WRITES, action_of
from lab.process import wait_until

LOSSES = {
    "reset": faults.applied_then(faults.reset),
    "stall": faults.applied_then(faults.stall),
    "500": faults.applied_then(faults.status(500)),
    "504": faults.applied_then(faults.status(504)),
    "cut": faults.cut,
    "truncated": faults.truncate,
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", WRITES)
def test_an_applied_write_is_a_change_and_is_not_sent_again(front, name, loss):
    front.inject(LOSSES[loss], faults.writes, times=1)
    result = WRITES[name].run(front.connection, request_timeout=1 if loss == "stall" else 10)
    WRITES[name].check(front.store, result)
    assert len(front.writes) == 1


@pytest.mark.parametrize("name", WRITES)
def test_a_write_that_lands_late_is_still_a_change(front, name):
    held = []

    def hold(exchange):
        held.append((exchange.command, exchange.path, exchange.body, {"Content-Type": "application/json"}))
        exchange.reset()

    front.inject(hold, faults.writes, times=1)
    front.inject(faults.preceded_by(lambda: front.admin.send(*held[0]).json()), faults.writes, times=1)
    WRITES[name].check(front.store, WRITES[name].run(front.connection))
    assert len(front.writes) == 2


def test_a_replacement_of_the_same_name_is_never_deleted(front):
    def replace():
        front.store.put(resource("BGPPeer", "router", PEER))

    front.inject(faults.applied_then(faults.reset, meanwhile=replace), faults.writes, times=1)
    assert action_of(WRITES["delete"].run(front.connection).ok(changed=True)) == "deleted"
    assert front.store.names("BGPPeer") == ["router"]


@pytest.mark.parametrize("name", WRITES)
def test_still_unresolved_at_the_deadline_is_failed_changed_and_unknown(front, name):
    front.inject(faults.applied_then(faults.reset), faults.writes)
    front.inject(faults.status(503), lambda _: bool(front.writes))
    result = WRITES[name].run(front.connection, timeout=2).within(2)
    result.failure(("unavailable", "connect", "timeout"), changed=True)
    assert action_of(result) == "unknown"


def test_a_refusal_after_a_lost_reply_is_still_unknown(front):
    front.inject(faults.applied_then(faults.reset), faults.writes)
    front.inject(faults.status(403), lambda _: bool(front.writes))
    assert action_of(WRITES["node"].run(front.connection).failure("forbidden", changed=True)) == "unknown"


def three_peers(front):
    definitions = [resource("BGPPeer", name, PEER) for name in ("one", "two", "three")]
    front.inject(relay, faults.writes, times=2)
    return operations.Operation("calico_resource", {"definition": definitions}, lambda *_: True)


def test_a_batch_that_fails_at_its_third_object_reports_the_first_two(front):
    batch = three_peers(front)
    front.inject(faults.status(403), faults.writes)
    result = batch.run(front.connection).failure("forbidden", "BGPPeer three", changed=True)
    outcomes = [(outcome["name"], outcome["action"]) for outcome in result["outcomes"]]
    assert outcomes[:2] == [("one", "created"), ("two", "created")]
    assert ("three", "unknown") not in outcomes


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_before_any_write_gives_a_valid_unchanged_result(front, number):
    stalled = front.inject(faults.stall, faults.reads)
    run = WRITES["node"].start(front.connection, request_timeout=50)
    wait_until(lambda: stalled.fired, "the read")
    run.process.send_signal(number)
    run.result().failure("timeout", number.name).at_once()
    assert not front.writes


@pytest.mark.parametrize("applied", [True, False])
def test_sigterm_during_a_write_says_unknown_and_leaves_all_or_nothing(front, applied):
    arrived = []
    stall = faults.preceded_by(lambda: arrived.append(True), faults.stall)
    front.inject(faults.applied_then(stall) if applied else stall, faults.writes)
    run = WRITES["node"].start(front.connection, labels={"reflector": "true"}, request_timeout=50)
    wait_until(lambda: arrived, "the write")
    run.process.terminate()
    assert action_of(run.result().failure("timeout", "SIGTERM", changed=True).at_once()) == "unknown"
    node = front.store.get("Node", "node-1")
    assert ("reflector" in node["metadata"]["labels"]) == ("routeReflectorClusterID" in node["spec"]["bgp"]) == applied


def test_sigterm_in_a_batch_reports_what_was_written(front):
    batch = three_peers(front)
    stalled = front.inject(faults.stall, faults.writes)
    run = batch.start(front.connection, request_timeout=50)
    wait_until(lambda: stalled.fired, "the third write")
    run.process.terminate()
    result = run.result().failure("timeout", changed=True)
    assert [outcome["action"] for outcome in result["outcomes"]] == ["created", "created", "unknown"]
    assert run_module("calico_resource_info", kind="BGPPeer", **front.store.connection).names == [
        "one",
        "router",
        "two",
    ]


@pytest.mark.parametrize("name", WRITES)
def test_a_write_that_one_etcd_member_applied_in_silence_is_a_change(etcd, front_for, name):
    operations.seed(etcd)
    fronts = [front_for(etcd) for _ in range(3)]
    first_write = threading.Lock()
    for front in fronts:
        front.inject(LOSSES["stall"], lambda request: request.is_write and first_write.acquire(blocking=False))
    connection = etcd.connection_via(*[front.url for front in fronts])
    WRITES[name].check(etcd, WRITES[name].run(connection, request_timeout=3))
    assert first_write.locked()


def test_a_lost_reply_and_then_another_writers_change_loses_neither(front):
    def theirs():
        front.store.run("calico_node", name="node-1", as_number=65009).ok(changed=True)

    front.inject(faults.applied_then(faults.reset, meanwhile=theirs), faults.writes, times=1)
    WRITES["node"].check(front.store, WRITES["node"].run(front.connection))
    assert front.store.get("Node", "node-1")["spec"]["bgp"]["asNumber"] == 65009
