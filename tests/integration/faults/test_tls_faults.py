"""Certificates that are wrong: each fails at once, and the message says which certificate and why."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from lab import operations, planted, run_module
from lab.pki import EXPIRED, LOOPBACK, NOT_YET_VALID, Pki, load_key

DATES = {"expired": (EXPIRED, "not_valid_after_utc"), "not yet valid": (NOT_YET_VALID, "not_valid_before_utc")}


@pytest.fixture(params=["version", "node"])
def attempt(request, seeded):
    def run(url=seeded.url, **options):
        return operations.ALL[request.param].run({**seeded.connection_via(url), **options}).at_once()

    return run


@pytest.fixture
def stranger(tmp_path):
    return Pki(tmp_path / "other", "other-ca")


def assert_dates(result, pair, field):
    limit = getattr(x509.load_pem_x509_certificate(pair.cert.read_bytes()), field)
    assert f"{limit:%Y-%m-%d}" in result["msg"]
    now = datetime.now(UTC)
    assert any(f"{moment:%Y-%m-%d}" in result["msg"] for moment in (now, now - timedelta(minutes=5))), "no local time"


def test_the_wrong_ca(attempt, stranger):
    attempt(ca_cert=stranger.ca.cert).failure("tls", str(stranger.ca.cert), "lab-ca")


def test_no_ca(attempt):
    attempt(ca_cert=None).failure(("tls", "config"), "ca_cert")


def test_the_wrong_host_name(attempt, store, front_for, pki):
    front = front_for(store, certificate=pki.issue("elsewhere", hosts=["elsewhere.test", "192.0.2.7"]))
    attempt(front.url).failure("tls", "127.0.0.1", "elsewhere.test", "192.0.2.7")
    assert not front.requests


@pytest.mark.parametrize("state", DATES)
def test_a_server_certificate_outside_its_dates(attempt, store, front_for, pki, state):
    days, field = DATES[state]
    pair = pki.issue("dated-server", hosts=LOOPBACK, days=days)
    result = attempt(front_for(store, certificate=pair).url).failure("tls", "server", "dated-server", state)
    assert_dates(result, pair, field)


@pytest.mark.parametrize("state", DATES)
def test_a_client_certificate_outside_its_dates(attempt, pki, state):
    days, field = DATES[state]
    pair = pki.issue("dated-client", group="system:masters", days=days)
    assert_dates(attempt(**pair.options).failure("tls", "client certificate", str(pair.cert), state), pair, field)


def test_a_client_certificate_from_another_ca(attempt, stranger):
    attempt(**stranger.admin.options).failure(("tls", "auth"), "client certificate", str(stranger.admin.cert))


def test_a_refusal_is_seen_when_the_server_hangs_up_before_the_request(own_lab, stranger):
    """In TLS 1.3 the alert then lies unread. That is the rule when the server outranks us on one processor."""

    def first_attempts():
        os.nice(19)  # For this thread alone, and what it starts.
        return [run_module("calico_version_check", **options).failure("tls")["trace"] for _ in range(3)]

    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        options = own_lab.etcd().connection | stranger.admin.options
        with ThreadPoolExecutor(1) as thread:
            traces = thread.submit(first_attempts).result()
    finally:
        os.sched_setaffinity(0, allowed)
    assert max(map(len, traces)) <= 2, traces


def test_no_client_certificate(attempt, store):
    result = attempt(client_cert=None, client_key=None)
    if store.type == "etcdv3":
        result.failure("tls", "client certificate", "client_cert")
    else:
        result.failure(("auth", "forbidden"), "system:anonymous")


@pytest.mark.parametrize("option", ["ca_cert", "client_cert", "client_key"])
@pytest.mark.parametrize("content", [None, "", "not PEM"])
def test_a_file_that_is_missing_or_holds_something_else(attempt, tmp_path, option, content):
    path = tmp_path / "file.pem"
    if content is not None:
        path.write_text(content and planted())
    attempt(**{option: path}).failure(("config", "tls"), str(path))


def test_a_key_that_does_not_match(attempt, pki):
    attempt(client_key=pki.server.key).failure("tls", str(pki.server.key), str(pki.admin.cert), "match")


def test_a_certificate_without_its_key(attempt):
    attempt(client_key=None).failure(("config", "tls"), "key")


def test_an_encrypted_key_prompts_for_nothing(attempt, pki, tmp_path):
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = tmp_path / "locked.key"
    path.write_bytes(load_key(pki.admin.key).private_bytes(pem, pkcs8, serialization.BestAvailableEncryption(b"x")))
    attempt(client_key=path).failure(("config", "tls"), str(path), "encrypted")


def test_http_for_https(attempt, store):
    attempt(store.url.replace("https:", "http:")).failure("tls", "https")


def test_https_for_http(attempt, store, front_for):
    attempt(front_for(store, plain=True).url.replace("http:", "https:")).failure("tls", "http://")


def test_validate_certs_false_accepts_a_stranger(attempt, store, front_for, stranger):
    attempt(front_for(store, certificate=stranger.server).url, validate_certs=False).ok()


def test_a_ca_bundle_and_a_combined_pem_work(attempt, pki, stranger, tmp_path):
    (tmp_path / "bundle").write_text(stranger.ca.cert.read_text() + "# ours\n" + pki.ca.cert.read_text())
    (tmp_path / "both").write_text(pki.admin.key.read_text() + pki.admin.cert.read_text(), newline="\r\n")
    attempt(ca_cert=tmp_path / "bundle", client_cert=tmp_path / "both", client_key=tmp_path / "both").ok()


def test_one_etcd_member_with_a_bad_certificate_does_not_stop_the_others(etcd, front_for, stranger):
    operations.READS["version"].run(
        etcd.connection_via(front_for(etcd, certificate=stranger.server).url, etcd.url)
    ).ok()
