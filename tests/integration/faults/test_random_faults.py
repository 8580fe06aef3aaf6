"""1,000 writes by 8 writers, each behind a front end that misbehaves at random."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

from lab import faults, resource, run_module
from lab.front import relay
from lab.operations import PEER

WRITERS = 8
WRITES_EACH = 125
TIMEOUT = 60
# All writers work on the same object at about the same time, and move on before it grows large.
TARGETS = [("Node", "node-1"), ("BGPPeer", "peer-1"), ("Node", "node-2"), ("BGPPeer", "peer-2"), ("Node", "node-3")]


class Gremlin:
    """Faults one writer's requests, and knows what really became of its writes."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lock = threading.Lock()
        self.applied = self.doubtful = self.faults = 0

    def __call__(self, exchange):
        with self.lock:
            is_write = exchange.server.requests[-1].is_write
            errors = [faults.reset, faults.status(500), faults.status(503)]
            fault = self.random.choices([relay, faults.status(429), *errors, faults.stall], [85, 2, 6, 3, 3, 0.2])[0]
            self.faults += fault is not relay
            self.doubtful += is_write and fault in (*errors, faults.stall)
            if fault is relay or (fault in (*errors, faults.stall) and self.random.random() < 0.5):
                reply = exchange.forward()
                self.applied += (
                    is_write and reply.status < 300 and (exchange.command != "POST" or b"succeeded" in reply.body)
                )
        if fault is relay:
            exchange.answer(reply)
        else:
            fault(exchange)

    def settle(self):
        with self.lock:
            counts, self.applied, self.doubtful = (self.applied, self.doubtful), 0, 0
        return counts


def label(front, gremlin, target, key):
    kind, name = target
    options = {"timeout": TIMEOUT, "request_timeout": 2, **front.connection}
    if kind == "Node":
        result = run_module("calico_node", name=name, labels={key: "set"}, **options)
    else:
        result = run_module("calico_resource", definition=resource(kind, name, labels={key: "set"}), **options)
    result.ok().within(TIMEOUT)
    applied, doubtful = gremlin.settle()
    assert applied <= 1, f"applied twice: {result}"
    assert result["changed"] or not applied, f"unchanged after a write: {result}"
    unanswered = any("error" in entry for entry in result["trace"])
    assert applied or doubtful or unanswered or not result["changed"], f"changed without a write: {result}"
    return applied


def test_nothing_is_lost_nothing_overruns_and_changed_is_true(store, front_for):
    for kind, name in TARGETS:
        store.put(resource(kind, name, PEER if kind == "BGPPeer" else {}))
    plan = [TARGETS[step * len(TARGETS) // WRITES_EACH] for step in range(WRITES_EACH)]

    def write(number, front):
        gremlin = Gremlin(seed=number)
        front.inject(gremlin)
        for step, target in enumerate(plan):
            assert label(front, gremlin, target, f"w{number}-{step}") == 1
            if step % 25 == 0:  # a change that every writer wants, so that all but one find it done
                label(front, gremlin, target, f"all-{step}")
        return gremlin.faults

    with ThreadPoolExecutor(WRITERS) as pool:
        injected = sum(pool.map(write, range(WRITERS), [front_for(store) for _ in range(WRITERS)]))
    assert injected > 200

    for target in TARGETS:
        steps = [step for step, planned in enumerate(plan) if planned == target]
        wanted = {f"w{number}-{step}" for number in range(WRITERS) for step in steps} | {f"all-{steps[0]}"}
        assert store.get(*target)["metadata"]["labels"].keys() == wanted
