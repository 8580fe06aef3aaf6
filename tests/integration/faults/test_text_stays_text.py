"""What a user types never changes a URL, an etcd key or a header."""

from urllib.parse import parse_qs, urlsplit

import pytest

from lab import faults, operations, planted, resource, run_module
from lab.kubeconfig import kubeconfig

AWKWARD_NAMES = [
    "node-1/status",
    "../bgppeers/router",
    "..",
    ".",
    "node-1?watch=true",
    "node-1#x",
    "node%2d1",
    "node-1\n",
    "node-1\r\nX-Extra: 1",
    "node-1\0",
    " node-1",
]


@pytest.mark.parametrize("name", AWKWARD_NAMES, ids=repr)
def test_an_awkward_name_is_refused_before_any_connection(front, name):
    calls = [
        ("calico_node", {"name": name, "as_number": 65001}),
        ("calico_resource", {"kind": "BGPPeer", "name": name, "state": "absent"}),
        ("calico_resource", {"definition": resource("BGPPeer", name, operations.PEER)}),
        ("calico_resource_info", {"kind": "Node", "name": name}),
        ("calico_resource_info", {"kind": "NetworkSet", "namespace": name}),
    ]
    for module, options in calls:
        result = run_module(module, **options, **front.connection).failure("invalid_argument")
        assert not set(result["msg"]) & set("\r\0")
    assert not front.arrivals


@pytest.mark.parametrize("setting", ["token", "as", "as-uid", "as-groups", "as-user-extra"])
def test_a_line_break_in_a_credential_makes_no_header(kube, front_for, setting):
    front = front_for(kube)
    config = kubeconfig(front.url, kube.pki.ca.cert, kube.tokens["admin"])
    text = f"{planted() if setting == 'token' else 'someone'}\r\nX-Extra: 1"
    shaped = {"as-groups": [text], "as-user-extra": {"scope": [text]}}.get(setting, text)
    config["users"][0]["user"] |= {"as": "someone", setting: shaped}
    operations.READS["version"].run({"kubeconfig": config}).failure(("config", "invalid_argument"))
    assert not front.arrivals


def test_a_page_token_goes_back_as_it_came(kube, front_for):
    front = front_for(kube)
    page = b'{"kind": "BGPPeerList", "metadata": {"continue": "a&watch=1 #/+"}, "items": []}'
    front.inject(faults.reply(200, page), faults.reads, times=1)
    operations.READS["list"].run(front.connection)
    second = list(filter(faults.reads, front.requests))[1]
    assert parse_qs(urlsplit(second.path).query)["continue"] == ["a&watch=1 #/+"]


def test_quotes_and_templates_in_values_are_stored_as_they_are(store):
    note = 'it\'s "{{ 1 + 1 }}" $(true) `true` \\ \n\t é 🐈 {} %s'
    definition = resource("BGPPeer", "router", {"peerSelector": 'rack == "it\'s"'}, annotations={"note": note})
    store.run("calico_resource", definition=definition).ok(changed=True)
    stored = store.get("BGPPeer", "router")
    assert (stored["metadata"]["annotations"], stored["spec"]) == ({"note": note}, definition["spec"])
    store.run("calico_resource", definition=definition).ok(changed=False)
