"""One object of each kind that can be created, and the helpers that this folder's tests share."""

from lab import resource

PEER = {"peerIP": "192.0.2.1", "asNumber": 65000}
RULE = {"action": "Accept", "cidr": "192.0.2.0/24", "matchOperator": "In"}

# For each kind: a spec, and a patch that adds a field to it.
SAMPLES = {
    "BGPConfiguration": ({"asNumber": 64512}, {"listenPort": 1790}),
    "BGPFilter": ({"exportV4": [RULE]}, {"importV4": [{"action": "Reject"}]}),
    "BGPPeer": (PEER, {"nodeSelector": "rack == 'a'"}),
    "FelixConfiguration": ({"logSeverityScreen": "Warning"}, {"healthPort": 9098}),
    "IPPool": ({"cidr": "198.51.100.0/24", "vxlanMode": "Always"}, {"natOutgoing": True}),
    "IPReservation": ({}, {"reservedCIDRs": ["198.51.100.0/30"]}),
}
DEFINITIONS = [resource(kind, "default", spec) for kind, (spec, _) in SAMPLES.items()]
PATCHES = [resource(kind, "default", patch) for kind, (_, patch) in SAMPLES.items()]


def apply(store, definition, **options):
    return store.run("calico_resource", definition=definition, **options)


def apply_without_writing(store, definition, **options):
    versions = store.versions()
    result = apply(store, definition, **options)
    assert store.versions() == versions, result
    return result


def converge(store, definition, **options):
    """Check mode must predict the run, and a second run must write nothing. Gives the result of the real one."""
    predicted = apply_without_writing(store, definition, check_mode=True, diff=True, **options).ok(changed=True)
    result = apply(store, definition, diff=True, **options).ok(changed=True)
    assert (predicted["outcomes"], predicted["diff"]) == (result["outcomes"], result["diff"])
    apply_without_writing(store, definition, **options).ok(changed=False)
    return result


def actions(result):
    return [outcome["action"] for outcome in result["outcomes"]]


def spec_of(store, kind, name="default"):
    return store.get(kind, name)["spec"]
