"""Servers that never give an answer."""

import pytest

from lab import closed_url, faults, operations, start_module

TIMEOUT = 2
MODULES = {
    "calico_node": operations.WRITES["node"].arguments,
    "calico_resource": operations.WRITES["create"].arguments,
    "calico_resource_info": {"kind": "Node"},
    "calico_topology_info": {},
    "calico_version_check": {},
    "calico_wait_for_datastore": {},
}


@pytest.fixture
def dead(front_for):
    def url_of(store, manner):
        if manner == "closed":
            return closed_url()
        front = front_for(store, silent=manner == "silent")
        front.inject(faults.drip if manner == "dripping" else faults.stall)
        return front.url

    return url_of


@pytest.mark.parametrize(
    ("manner", "kind", "cause"),
    [
        ("closed", "connect", "refused"),
        ("silent", "timeout", "TLS handshake"),
        ("stalled", "timeout", "took the request but did not answer"),
        ("dripping", "timeout", "bytes"),
    ],
)
def test_every_module_ends_in_time_and_names_the_cause(store, dead, manner, kind, cause):
    url = dead(store, manner)
    runs = [start_module(name, timeout=TIMEOUT, **MODULES[name], **store.connection_via(url)) for name in MODULES]
    for run in runs:
        result = run.result().failure(kind, url, cause).within(TIMEOUT)
        assert result["elapsed"] > TIMEOUT / 2, "it gave up early"
        assert not result.get("resources")


@pytest.mark.parametrize("fault", [faults.stall, faults.drip])
def test_one_stuck_request_costs_only_the_request_timeout(front, fault):
    rule = front.inject(fault, faults.reads, times=1)
    operation = operations.WRITES["node"]
    operation.check(front.store, operation.run(front.connection, request_timeout=1).at_once())
    assert rule.fired == 1


@pytest.mark.parametrize("manner", ["closed", "silent", "stalled", "dripping"])
@pytest.mark.parametrize("name", ["list", "node"])
def test_another_etcd_endpoint_answers_when_the_first_is_dead(etcd, dead, manner, name):
    operations.seed(etcd)
    operation = operations.ALL[name]
    result = operation.run(etcd.connection_via(dead(etcd, manner), etcd.url), request_timeout=50).at_once()
    operation.check(etcd, result)
    assert result["connection"]["endpoint"] == etcd.url


@pytest.mark.parametrize("manner", ["closed", "silent", "stalled"])
def test_a_dead_first_endpoint_costs_at_most_half_a_second(etcd, dead, manner):
    connection = etcd.connection_via(dead(etcd, manner), etcd.url)

    def delay():
        alone = operations.READS["list"].run(etcd.connection).ok()
        return operations.READS["list"].run(connection).ok()["elapsed"] - alone["elapsed"]

    # A busy machine can slow any one run, but not all of them.
    assert any(delay() <= 0.5 for _ in range(10))


def test_the_message_names_every_dead_endpoint(etcd, dead):
    urls = [dead(etcd, manner) for manner in ("closed", "silent", "stalled")]
    result = operations.READS["version"].run(etcd.connection_via(*urls), timeout=3)
    result.failure(("connect", "timeout"), *urls, "refused", "TLS handshake").within(3)


def test_an_endpoint_that_dies_in_mid_run_is_left_for_another(etcd, front_for):
    operations.seed(etcd)
    first, second = front_for(etcd), front_for(etcd)
    # Whichever gets the write swallows it, and everything after it.
    for front, other in ((first, second), (second, first)):
        front.inject(faults.stall, lambda _, front=front, other=other: bool(front.writes) and not other.rules[0].fired)
    operation = operations.WRITES["node"]
    operation.check(etcd, operation.run(etcd.connection_via(first.url, second.url), request_timeout=1).at_once())
    assert first.writes
    assert second.writes
