"""Faults that go away: the module must recover within its deadline."""

import pytest

from lab import faults, operations
from lab.process import wait_until

PASSING = {
    "429": faults.status(429),
    "500": faults.status(500),
    "503": faults.status(503),
    "502 from a load balancer": faults.reply(502, b"<html>Bad Gateway</html>", "text/html"),
    "reset": faults.reset,
}


@pytest.mark.parametrize("fault", PASSING)
@pytest.mark.parametrize("name", operations.ALL)
def test_reads_and_writes_recover(front, name, fault):
    operation = operations.ALL[name]
    rules = [front.inject(PASSING[fault], when, times=1) for when in (lambda _: True, faults.reads, faults.writes)]
    operation.check(front.store, operation.run(front.connection).at_once())
    assert [rule.fired for rule in rules] == [1, 1, 1 if operation.action else 0]


@pytest.mark.parametrize("when", [faults.reads, faults.writes])
def test_retry_after_is_honoured(front, when):
    front.inject(faults.status(429, headers={"Retry-After": "1"}), when, times=1)
    operation = operations.WRITES["node"]
    operation.check(front.store, operation.run(front.connection))
    refused, retry = list(filter(when, front.requests))[:2]
    assert retry.time - refused.time >= 0.99


@pytest.mark.parametrize("wait", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT", "-5", "soon"])
def test_no_retry_after_extends_the_deadline(front, wait):
    front.inject(faults.status(429, "slow down", {"Retry-After": wait}))
    operations.READS["get"].run(front.connection, timeout=1.5).failure("unavailable", "slow down").within(1.5)


@pytest.mark.parametrize("code", [429, 500, 503])
def test_a_lasting_fault_is_reported_in_the_servers_words_without_hammering_it(front, code):
    front.inject(faults.status(code, "the disk is full"))
    result = operations.WRITES["node"].run(front.connection, timeout=2)
    result.failure("unavailable", "Node node-1", front.url, str(code), "the disk is full").within(2)
    assert 1 < len(front.requests) < 40


def test_a_write_that_was_only_ever_throttled_is_no_change(front):
    front.inject(faults.status(429, headers={"Retry-After": "5"}), faults.writes)
    operations.WRITES["node"].run(front.connection, timeout=2).failure("unavailable", "429")


def test_runs_outlast_a_server_restart(seeded):
    server = seeded.server.process if seeded.type == "kubernetes" else seeded.server
    server.stop()
    names = ["get", "version", "node", "create", "delete"]
    runs = [operations.ALL[name].start(seeded.connection, timeout=120) for name in names]
    seeded.server.start()
    results = [run.result() for run in runs]
    for name, result in zip(names, results, strict=True):
        operations.ALL[name].check(seeded, result)
    assert any("error" in entry for result in results for entry in result["trace"]), "no run saw the outage"


@pytest.mark.parametrize("name", ["list", "node"])
def test_runs_outlast_the_loss_of_etcds_leader(own_lab, name):
    cluster = own_lab.etcd(members=3)
    operations.seed(cluster)
    leader = cluster.server.leader()
    # Frozen, it keeps its connections open: the others learn of the loss only through silence.
    leader.freeze()
    urls = sorted(cluster.urls, key=lambda url: url != leader.url)
    result = operations.ALL[name].run(cluster.connection_via(*urls), request_timeout=3)
    cluster.server.restart()
    wait_until(lambda: cluster.get("Node", "node-1"), "the cluster to come back")
    operations.ALL[name].check(cluster, result)
