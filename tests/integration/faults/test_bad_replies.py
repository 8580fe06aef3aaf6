"""Answers that are not what a datastore says: never taken for absence, or for success."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import faults, operations, planted, resource, run_module
from lab.etcd_store import key
from lab.front import relay

PAGE = b"<!DOCTYPE html><html><body>Please log in</body></html>"
NONSENSE = {
    "HTML": (faults.reply(200, PAGE, "text/html"), "HTML"),
    "HTML with 404": (faults.reply(404, PAGE, "text/html"), "404"),
    "truncated JSON": (faults.truncate, "JSON"),
    "an empty body": (faults.reply(200, b""), ""),
    "a JSON list": (faults.reply(200, b"[]"), ""),
    "another service's JSON": (faults.reply(200, b'{"status": "ok"}'), ""),
    "binary": (faults.reply(200, bytes(range(256)), "application/octet-stream"), "JSON"),
}


@pytest.mark.parametrize("case", NONSENSE)
@pytest.mark.parametrize("name", ["get", "list", "version", "create"])
def test_nonsense_for_a_read_is_a_clear_error(front, name, case):
    fault, word = NONSENSE[case]
    if (front.store.type, name, case) == ("kubernetes", "create", "truncated JSON"):
        word = "404"  # what is truncated here is the answer that the object does not exist
    front.inject(fault, faults.reads)
    operations.ALL[name].run(front.connection).failure(("protocol", "unsupported"), front.url, word).at_once()
    assert not front.writes


@pytest.mark.parametrize("case", ["HTML", "another service's JSON", "an empty body"])
@pytest.mark.parametrize("name", operations.WRITES)
def test_nonsense_for_a_write_is_not_taken_for_success(front, name, case):
    front.inject(NONSENSE[case][0], faults.writes, times=1)
    result = operations.WRITES[name].run(front.connection)
    if result.get("failed"):
        result.failure("protocol", changed=result["changed"])
    else:
        operations.WRITES[name].check(front.store, result)


def test_a_web_server_that_knows_no_path_is_not_an_empty_cluster(front):
    front.inject(faults.reply(404, b"404 page not found\n", "text/plain"))
    for operation in operations.READS.values():
        operation.run(front.connection).failure(("protocol", "unsupported"), front.url).at_once()


@pytest.mark.parametrize("code", [301, 302, 307, 308])
@pytest.mark.parametrize("when", [faults.reads, faults.writes])
def test_credentials_follow_no_redirect(front, front_for, when, code):
    elsewhere = front_for(front.store)
    front.inject(faults.reply(code, b"", Location=f"{elsewhere.url}/login"), when)
    result = operations.WRITES["node"].run(front.connection)
    result.failure("protocol", "redirect", changed=result.get("action") == "unknown").at_once()
    assert not elsewhere.arrivals


def test_a_connection_cut_in_mid_reply_is_retried(front):
    rule = front.inject(faults.cut, faults.reads, times=2)
    operations.READS["list"].check(front.store, operations.READS["list"].run(front.connection))
    assert rule.fired == 2


def test_terminal_codes_and_bulk_from_a_server_stay_out_of_the_message(front):
    front.inject(faults.status(403, "no\x1b[2J\x00" + "x" * 100_000), faults.reads)
    message = operations.READS["get"].run(front.connection).failure("forbidden")["msg"]
    assert "\x1b" not in message
    assert len(message) < 3000


def test_a_server_that_echoes_the_token_leaks_nothing(kube, front_for):
    front, token = front_for(kube), planted()
    front.inject(faults.status(401, f"bad header: Bearer {token}"))
    operations.READS["get"].run({**front.connection, "api_key": token}).failure("auth", "bad header")


def break_peer(store, name):
    if store.type == "etcdv3":
        store.gateway.put(key("BGPPeer", name), b'{"kind": "BGPPeer", "metad')
    else:
        store.put(resource("BGPPeer", name, operations.PEER, annotations={"projectcalico.org/metadata": "{broken"}))


def test_a_list_skips_an_undecodable_object_and_names_it(seeded):
    break_peer(seeded, "broken")
    result = operations.READS["list"].run(seeded.connection).ok()
    assert result.names == ["router"]
    assert "broken" in result.warnings


@pytest.mark.parametrize("name", ["update", "delete"])
def test_an_undecodable_object_is_neither_absent_nor_overwritten(store, name):
    break_peer(store, "router")
    versions = store.versions()
    store.run("calico_resource_info", kind="BGPPeer", name="router").failure("protocol", "router").at_once()
    operations.WRITES[name].run(store.connection).failure("protocol", "router").at_once()
    assert store.versions() == versions


@pytest.mark.parametrize(
    "value", [b"[]", b"null", b"", b'{"metadata": 7}', b'{"metadata": {"name": "node-1"}, "spec": 7}']
)
def test_a_node_of_the_wrong_shape_is_named(etcd, value):
    etcd.gateway.put(key("Node", "node-1"), value)
    operations.WRITES["node"].run(etcd.connection).failure("protocol", "node-1")


def test_a_node_with_a_broken_labels_annotation_is_named(kube):
    kube.add_node("node-1")
    kube.edit_raw(
        "Node", "node-1", lambda node: node["metadata"]["annotations"].update({"projectcalico.org/labels": "{"})
    )
    for result in (operations.READS["get"].run(kube.connection), operations.WRITES["node"].run(kube.connection)):
        said = result.get("msg", result.warnings)
        assert "node-1" in said
        assert "projectcalico.org/labels" in said
    assert kube.raw("Node", "node-1")["metadata"]["annotations"]["projectcalico.org/labels"] == "{"


def test_a_list_starts_again_when_its_revision_is_compacted(store, front_for):
    names = [f"set-{number:04}" for number in range(1, 700)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.put, [resource("GlobalNetworkSet", name) for name in names]))

    def move_on():
        store.delete("GlobalNetworkSet", "set-0001")
        store.put(resource("GlobalNetworkSet", "set-0000"))
        (store.gateway if store.type == "etcdv3" else store.storage).compact()

    front = front_for(store)
    front.inject(relay, is_page, times=1)
    compaction = front.inject(faults.preceded_by(move_on), is_page, times=1)
    result = run_module("calico_resource_info", kind="GlobalNetworkSet", **front.connection).ok()
    assert compaction.fired == 1
    assert result.names == ["set-0000", *names[1:]]


def is_page(request):
    return request.is_read and (b"range_end" in request.body or "globalnetworksets" in request.path)


def test_pages_that_never_end_stop_at_the_deadline(kube, front_for):
    front = front_for(kube)
    page = {"kind": "BGPPeerList", "metadata": {"continue": "again"}, "items": []}
    front.inject(faults.reply(200, json.dumps(page).encode()), faults.reads)
    operations.READS["list"].run(front.connection, timeout=1).failure(("timeout", "protocol")).within(1)
