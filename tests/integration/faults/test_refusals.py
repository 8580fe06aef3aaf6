"""401 and 403: at once, in the server's own words."""

import base64
import json

import pytest

from lab import faults, operations, planted
from lab.leaks import watch


@pytest.mark.parametrize(("code", "kind"), [(401, "auth"), (403, "forbidden")])
@pytest.mark.parametrize("name", operations.ALL)
def test_a_refusal_is_passed_on_and_not_retried(front, name, code, kind):
    operation = operations.ALL[name]
    rule = front.inject(
        faults.status(code, "ask the network team"), faults.writes if operation.action else faults.reads
    )
    operation.run(front.connection).failure(kind, front.url, "ask the network team").at_once()
    assert rule.fired == 1


def with_token(kube, token):
    return {"host": kube.url, "ca_cert": kube.pki.ca.cert, "api_key": token}


def test_an_unknown_token(kube):
    operations.READS["version"].run(with_token(kube, planted())).failure("auth", "Unauthorized", "api_key").at_once()


def service_account_token(kube):
    account = "/api/v1/namespaces/default/serviceaccounts"
    kube.client.call("POST", account, {"metadata": {"name": "calico"}})
    token = kube.client.call("POST", f"{account}/calico/token", {"spec": {}}).json()["status"]["token"]
    watch(token.split(".")[2])
    return token


def test_a_service_account_token_is_accepted_and_its_account_named(kube):
    result = operations.READS["list"].run(with_token(kube, service_account_token(kube)))
    assert "expired" not in result.failure("forbidden", "system:serviceaccount:default:calico")["msg"]


def test_an_expired_token_is_named_with_its_date(kube):
    header, claims, signature = service_account_token(kube).split(".")
    stale = {**json.loads(base64.urlsafe_b64decode(claims + "==")), "exp": 1_700_000_000}
    claims = base64.urlsafe_b64encode(json.dumps(stale).encode()).decode().rstrip("=")
    result = operations.WRITES["node"].run(with_token(kube, f"{header}.{claims}.{signature}"))
    result.failure("auth", "expired", "2023-11-14").at_once()


def test_an_admission_refusal_is_rejected(kube, front_for):
    operations.seed(kube)
    front = front_for(kube)
    body = {"kind": "Status", "status": "Failure", "code": 422, "reason": "Invalid", "message": "policy forbids peers"}
    front.inject(faults.reply(422, json.dumps(body).encode()), faults.writes)
    operations.WRITES["create"].run(front.connection).failure("rejected", "BGPPeer new", "policy forbids peers")
    assert len(front.writes) == 1
