"""What only etcd does: quorum, the gateway, its releases, and its own users."""

import json
import threading
import time

import pytest

from lab import faults, operations, planted, run_module
from lab.etcd import etcd_program, etcd_version
from lab.front import relay
from lab.pki import LOOPBACK, SERVER_USE
from lab.process import wait_until

WAIT = operations.Operation("calico_wait_for_datastore", {}, lambda _, result: result["endpoints"][0]["ready"])
SOME = [operations.READS["version"], operations.WRITES["node"], WAIT]


def needs_etcd(major, minor):
    if etcd_version(etcd_program()) < (major, minor):
        pytest.skip(f"needs etcd {major}.{minor}")


def run_some(connection, **options):
    return [run.result() for run in [operation.start(connection, **options) for operation in SOME]]


def test_no_quorum_is_named(own_lab):
    needs_etcd(3, 3)
    cluster = own_lab.etcd(members=3)
    survivor, *others = cluster.server.members
    for member in others:
        member.stop()
    wait_until(lambda: b"etcd_server_has_leader 0" in survivor.client.call("GET", "/metrics").body, "the loss to show")
    for result in run_some(cluster.connection, timeout=3):
        result.failure("unavailable", survivor.url, "quorum").within(3)


def test_a_learner_listed_first_is_passed_over(own_lab):
    needs_etcd(3, 4)
    store = own_lab.etcd()
    learner = store.server.add_learner()
    for operation in operations.ALL.values():
        store.reset()
        operations.seed(store)
        operation.check(store, operation.run(store.connection_via(learner.url, store.url)))
    operations.READS["get"].run(store.connection_via(learner.url), timeout=1).failure("unavailable", "learner")


def test_a_create_through_a_slow_member_does_not_come_back_after_a_delete(etcd, front_for):
    slow, landed = front_for(etcd), threading.Event()
    slow.inject(faults.preceded_by(lambda: time.sleep(2), faults.applied_then_answered(landed.set)), faults.writes)
    # Were the other to answer a read first, the write would not go to the slow one.
    other = front_for(etcd)
    other.inject(faults.stall, faults.reads)
    operations.WRITES["create"].run(etcd.connection_via(slow.url, other.url)).ok(changed=True)
    etcd.run("calico_resource", kind="BGPPeer", name="new", state="absent").ok(changed=True)
    assert landed.wait(20)
    assert etcd.get("BGPPeer", "new") is None


LEARNER = faults.reply(400, b'{"code": 9, "message": "etcdserver: rpc not supported for learner"}')


def test_a_learner_that_answers_400_is_passed_over(etcd, front_for):
    """etcd 3.4's answers 503."""
    learner = front_for(etcd)
    learner.inject(LEARNER)
    for operation in operations.ALL.values():
        etcd.reset()
        operations.seed(etcd)
        operation.check(etcd, operation.run(etcd.connection_via(learner.url, etcd.url)))


@pytest.mark.parametrize("fault", [faults.stall, LEARNER], ids=["silent", "refusing"])
def test_a_create_moves_on_from_a_member_that_takes_no_writes(etcd, front_for, fault):
    first = front_for(etcd)
    first.inject(fault, faults.writes)
    create = operations.WRITES["create"]
    create.check(etcd, create.run(etcd.connection_via(first.url, etcd.url), request_timeout=1))


def test_a_gateway_that_is_off_is_named_with_its_remedy(own_lab):
    needs_etcd(3, 4)
    store = own_lab.etcd(flags=["--enable-grpc-gateway=false"])
    for result in run_some(store.connection):
        result.failure("unsupported", store.url, "enable-grpc-gateway").at_once()


def test_a_server_certificate_that_the_gateway_cannot_use_is_named(own_lab, pki):
    store = own_lab.etcd(certificate=pki.issue("server-only", hosts=LOOPBACK, uses=SERVER_USE))
    for result in run_some(store.connection, timeout=3):
        result.failure(("unavailable", "tls"), "clientAuth").within(3)


def as_release(version, prefixes, error_fields):
    """Makes the real etcd behind a front end answer as another release would."""

    def answer(exchange):
        prefix, _, rest = exchange.path[1:].partition("/")
        if exchange.path == "/version":
            faults.reply(200, json.dumps({"etcdserver": version, "etcdcluster": version}).encode())(exchange)
        elif prefix not in prefixes:
            faults.reply(404, b"404 page not found\n", "text/plain")(exchange)
        elif exchange.server.refusing:
            body = {"code": 7, **dict.fromkeys(error_fields, "etcdserver: permission denied")}
            faults.reply(403, json.dumps(body).encode())(exchange)
        else:
            exchange.path = f"{exchange.server.store.gateway.prefix}/{rest}"
            relay(exchange)

    return answer


@pytest.mark.parametrize(
    ("version", "prefixes", "error_fields"),
    [
        ("3.2.21", ["v3alpha"], ["error"]),
        ("3.3.15", ["v3alpha", "v3beta"], ["error"]),
        ("3.4.16", ["v3beta", "v3"], ["error", "message"]),
        ("3.6.4", ["v3"], ["message"]),
    ],
)
def test_each_releases_prefix_and_error_body(etcd, front_for, version, prefixes, error_fields):
    front = front_for(etcd)
    front.refusing = False
    front.inject(as_release(version, prefixes, error_fields))
    for operation in operations.ALL.values():
        etcd.reset()
        operations.seed(etcd)
        operation.check(etcd, operation.run(front.connection))
    front.refusing = True
    operations.READS["get"].run(front.connection).failure("forbidden", "etcdserver: permission denied").at_once()


def test_a_full_etcd_is_named(own_lab):
    store = own_lab.etcd(flags=["--quota-backend-bytes=200000"])
    operations.seed(store)
    with pytest.raises(RuntimeError, match="space exceeded"):
        store.gateway.put("/filler", b"x" * 300_000)
    result = operations.WRITES["node"].run(store.connection, timeout=2)
    result.failure(("unavailable", "rejected"), "space exceeded", changed=result.get("action") == "unknown")


def test_etcd_without_tls_works(etcd, front_for):
    operations.seed(etcd)
    operation = operations.WRITES["node"]
    operation.check(etcd, operation.run({"etcd_endpoints": front_for(etcd, plain=True).url}))


def test_a_password_is_harmless_where_etcd_has_no_users(etcd, pki):
    etcd.run("calico_version_check", etcd_username="calico", etcd_password=planted()).ok()


class TestUsers:
    PASSWORD = planted() + ' "é\\'

    @pytest.fixture
    def store(self, own_lab):
        needs_etcd(3, 3)
        store = own_lab.etcd(flags=["--bcrypt-cost=4"] if etcd_version(etcd_program()) >= (3, 4) else [])
        operations.seed(store)
        for user in ("root", "outsider"):
            store.gateway.call("auth/user/add", {"name": user, "password": self.PASSWORD})
        store.gateway.call("auth/role/add", {"name": "root"})
        store.gateway.call("auth/user/grant", {"user": "root", "role": "root"})
        store.gateway.call("auth/enable", {})
        return store

    @pytest.fixture
    def login(self, store, pki):
        nameless = pki.issue("nameless", common_name=False)
        return {**store.connection, **nameless.options, "etcd_username": "root", "etcd_password": self.PASSWORD}

    def test_a_user_and_password_work(self, login):
        assert [result.ok()["changed"] for result in run_some(login)] == [False, True, False]
        operations.WRITES["node"].run(login).ok(changed=False)

    def test_a_wrong_or_missing_password_fails_at_once(self, login):
        for result in run_some({**login, "etcd_password": planted()}):
            result.failure("auth", "authentication failed").at_once()
        for result in run_some({**login, "etcd_username": None, "etcd_password": None}):
            result.failure("auth", "etcd_username").at_once()

    def test_a_user_without_rights_is_forbidden(self, login):
        for result in run_some({**login, "etcd_username": "outsider"}):
            result.failure("forbidden", "permission denied").at_once()

    def test_a_certificate_with_a_common_name_is_named_as_the_cause(self, store, login, pki):
        needs_etcd(3, 4)
        for connection in (store.connection, {**login, **pki.admin.options}):
            for result in run_some(connection):
                result.failure(("auth", "unsupported"), "CN", "gateway").at_once()

    def test_a_token_that_lapses_in_mid_run_is_renewed(self, store, login, front_for, pki):
        front = front_for(store, identity=pki.issue("nameless", common_name=False))
        lapsed = front.inject(faults.status(401, "etcdserver: invalid auth token"), faults.writes, times=1)
        run_module("calico_node", name="node-1", as_number=65001, **{**login, "etcd_endpoints": front.url}).ok(
            changed=True
        )
        assert lapsed.fired == 1
