"""calico_wait_for_datastore."""

import pytest

from lab import closed_url, crds, faults, run_module, start_module
from lab.pki import Pki
from lab.process import wait_until


def wait(connection, **options):
    return run_module("calico_wait_for_datastore", **{**connection, **options})


def test_an_empty_datastore_is_ready(store):
    (endpoint,) = wait(store.connection).ok(changed=False)["endpoints"]
    assert (endpoint["url"], endpoint["ready"]) == (store.url, True)


def test_an_api_server_without_crds_is_ready_since_the_wait_comes_before_the_install(kube_with):
    wait(kube_with(crds.NONE).connection).ok()


@pytest.mark.parametrize(
    ("require", "alive", "enough"),
    [
        ("any", 1, True),
        ("any", 0, False),
        ("majority", 3, True),
        ("majority", 2, False),
        ("all", 4, True),
        ("all", 3, False),
    ],
)
def test_require_counts_the_ready_among_four_endpoints(etcd, front_for, require, alive, enough):
    dead = [closed_url() for _ in range(4 - alive)]
    urls = dead + [front_for(etcd).url for _ in range(alive)]
    result = wait(etcd.connection_via(*urls), require=require, timeout=30 if enough else 2)
    assert [endpoint["url"] for endpoint in result["endpoints"]] == urls
    if enough:
        result.ok().at_once()
    else:
        result.failure("connect", *dead).within(2)
        assert [endpoint["ready"] for endpoint in result["endpoints"]] == [url not in dead for url in urls]


def test_all_endpoints_are_probed_at_once(etcd, front_for):
    silent = [front_for(etcd, silent=True).url for _ in range(5)]
    result = wait(etcd.connection_via(*silent, etcd.url), request_timeout=50).ok().at_once()
    assert [endpoint["ready"] for endpoint in result["endpoints"]] == [False] * 5 + [True]


def test_each_endpoint_has_its_own_cause(etcd, front_for, tmp_path):
    busy = front_for(etcd)
    busy.inject(faults.status(503))
    stranger = front_for(etcd, certificate=Pki(tmp_path / "other", "other-ca").server)
    causes = {closed_url(): "connect", front_for(etcd, silent=True).url: "timeout"}
    causes |= {busy.url: "unavailable", stranger.url: "tls"}
    result = wait(etcd.connection_via(*causes), timeout=3).failure(tuple(causes.values()), *causes).within(3)
    assert {endpoint["url"]: endpoint["error_kind"] for endpoint in result["endpoints"]} == causes
    assert all(endpoint["msg"] for endpoint in result["endpoints"])


def test_it_waits_for_a_server_that_starts_late(etcd, front_for):
    front = front_for(etcd)
    refusing = front.inject(faults.reset)
    run = start_module("calico_wait_for_datastore", **front.connection)
    wait_until(lambda: refusing.fired >= 3, "the module to retry")
    assert run.process.poll() is None
    front.rules.clear()
    run.result().ok()


def test_a_healthy_server_whose_store_cannot_be_read_is_not_ready(front):
    front.inject(faults.status(503, "storage is down"), faults.reads)
    result = wait(front.connection, timeout=2).failure("unavailable", "storage is down")
    assert not result["endpoints"][0]["ready"]


def test_tls_is_verified(store, tmp_path):
    result = wait(store.connection_via(store.url), ca_cert=Pki(tmp_path / "other", "other-ca").ca.cert)
    result.failure("tls", store.url).at_once()
    assert result["endpoints"][0]["error_kind"] == "tls"
