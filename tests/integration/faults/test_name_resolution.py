"""DNS, inside a network namespace whose only name server is the test's."""

import pytest

from lab import operations, run_module
from lab.isolation import BROKEN_DOMAIN, ETCD_PORT, SHORT_NAME, SRV_DOMAIN, with_dns


@pytest.mark.parametrize("server", ["absent", "silent"])
@pytest.mark.parametrize("name", ["version", "node"])
def test_a_name_that_does_not_resolve_is_dns_within_the_deadline(store, pki, tmp_path, name, server):
    connection = store.connection_via("https://datastore.lab.test:2379")
    result = operations.ALL[name].run(connection, timeout=1.5, prefix=with_dns(tmp_path, server, pki))
    result.failure("dns", "datastore.lab.test").within(1.5)


@pytest.mark.parametrize("search", [SRV_DOMAIN, ".", f". {SRV_DOMAIN}", f"{BROKEN_DOMAIN} {SRV_DOMAIN}"])
def test_a_short_name_is_found_as_the_systems_resolver_finds_it(etcd, tmp_path, search):
    connection = etcd.connection_via(f"https://{SHORT_NAME}:{ETCD_PORT}")
    options = {**connection, "timeout": 3, "prefix": with_dns(tmp_path, "etcd", etcd.pki, search)}
    assert run_module("calico_version_check", validate_certs=False, **options).ok()["installed"]
    # The certificate must still hold the name as it was written.
    run_module("calico_version_check", **options).failure("tls", f"host name {SHORT_NAME},")


def discover(etcd, folder, server, **options):
    env = {**etcd.calicoctl_env, "ETCD_DISCOVERY_SRV": SRV_DOMAIN}
    del env["ETCD_ENDPOINTS"]
    return run_module("calico_version_check", env=env, prefix=with_dns(folder, server, etcd.pki), **options)


def test_etcd_is_found_through_srv_records(etcd, tmp_path):
    result = discover(etcd, tmp_path, "etcd").ok()
    assert result["installed"]
    assert result["connection"]["endpoint"].startswith("https://localhost:")


@pytest.mark.parametrize("server", ["absent", "silent"])
def test_srv_discovery_keeps_the_deadline(etcd, tmp_path, server):
    discover(etcd, tmp_path, server, timeout=1.5).failure("dns", SRV_DOMAIN).within(1.5)
