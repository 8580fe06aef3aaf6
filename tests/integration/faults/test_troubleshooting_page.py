"""The messages in docs/troubleshooting.md are the ones that the modules give."""

import re
from pathlib import Path

import pytest

from lab import closed_url, faults, operations, planted, resource, run_module
from lab.isolation import with_dns

ROOT = Path(__file__).parents[3]
SECTIONS = dict(
    re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", (ROOT / "docs/troubleshooting.md").read_text(), re.M | re.S)
)
NODE = {"name": "node-1", "labels": {"rack": "a"}}


def shape(message):
    """Without what differs from run to run: folders, numbers and line breaks."""
    message = re.sub(r"(?<=[( ])/[\w./-]+/", "", " ".join(message.split()))
    return re.sub(r"\d+", "0", message).replace("attempts", "attempt")


def through(fault, when):
    def provoke(etcd, front_for):
        front = front_for(etcd)
        front.inject(fault, when)
        return run_module("calico_node", **NODE, **front.connection, timeout=2)

    return provoke


def conflict(etcd, front_for):
    front = front_for(etcd)

    def rival():
        etcd.edit_raw("Node", "node-1", lambda node: node["metadata"]["labels"].update(n=str(len(front.writes))))

    front.inject(faults.preceded_by(rival), faults.writes)
    # On a busy machine the deadline can fall during a write, which is another message.
    results = (run_module("calico_node", **NODE, **front.connection, timeout=2) for _ in range(10))
    return next(result for result in results if result["error_kind"] == "conflict")


def expired(etcd):
    pair = etcd.pki.issue("node-w1", days=(-366, -1))
    return run_module("calico_node", **NODE, **{**etcd.connection, "client_cert": pair.cert, "client_key": pair.key})


def rejected(kube, front_for):
    front = front_for(kube)
    body = b'{"kind": "Status", "message": "admission webhook \\"peers.example.com\\" denied the request"}'
    front.inject(faults.reply(400, body), faults.writes)
    return operations.WRITES["create"].run(front.connection)


def in_use(kube):
    kube.add_node("node-1")
    return kube.run("calico_node", name="node-1", state="absent")


CAUSES = {
    "invalid_argument": lambda etcd: etcd.run(
        "calico_resource", definition=resource("IPPool", "blue", {"cidr": "banana", "natOutgoin": True})
    ),
    "config": lambda: run_module("calico_node", **NODE, kubeconfig="/nonexistent/admin.conf"),
    "tls": expired,
    "auth": lambda kube: run_module("calico_node", **NODE, host=kube.url, ca_cert=kube.pki.ca.cert, api_key=planted()),
    "forbidden": lambda kube: run_module("calico_resource_info", kind="BGPPeer", **kube.connection_as("worker")),
    "not_found": lambda etcd: etcd.run("calico_node", name="node1"),
    "rejected": rejected,
    "unsupported": lambda etcd: etcd.run("calico_resource", kind="Node", name="node-1", state="absent"),
    "in_use": in_use,
    "version": lambda etcd: etcd.run("calico_version_check", minimum="3.32.0"),
    "protocol": through(faults.reply(200, b"<html>Sign in</html>", "text/html"), faults.reads),
    "harmful": lambda etcd: etcd.run(
        "calico_resource", definition=resource("BGPPeer", "tor", {"peerIP": "203.0.113.1"}), on_harm="fail"
    ),
    "dns": lambda etcd, tmp_path: run_module(
        "calico_node",
        **NODE,
        **etcd.connection_via("https://etcd.lab.test:2379"),
        timeout=2,
        prefix=with_dns(tmp_path, "silent", etcd.pki),
    ),
    "connect": lambda etcd: run_module("calico_node", **NODE, **etcd.connection_via(closed_url()), timeout=2),
    "timeout": through(faults.stall, faults.reads),
    "unavailable": through(faults.status(503, "etcdserver: no leader"), faults.reads),
    "conflict": conflict,
}


def test_every_error_kind_has_a_section():
    kinds = re.search(r"enum class ErrorKind \{(.*?)\}", (ROOT / "module_src/base/error.hpp").read_text(), re.S)[1]
    assert set(SECTIONS) == set(re.findall(r"\w+", kinds)) == {*CAUSES, "internal"}


@pytest.mark.parametrize("kind", CAUSES)
def test_the_message_on_the_page_is_real(kind, etcd, request):
    operations.seed(etcd)
    provoke = CAUSES[kind]
    fixtures = provoke.__code__.co_varnames[: provoke.__code__.co_argcount]
    message = provoke(*map(request.getfixturevalue, fixtures)).failure(kind)["msg"]
    assert shape(message) == shape(re.search(r"```text\n(.*?)```", SECTIONS[kind], re.S)[1])
