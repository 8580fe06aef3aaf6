"""The guard and calico_policy_info against a real Felix and the kernel. `pytest -s` shows the counts."""

import os

import pytest

from lab import resource
from lab.felix.cases import between
from lab.felix.kernel import release_of, through_felix
from lab.felix.recording import RELEASE, Recording, cases
from lab.felix.verdicts import Tally, ends_of, observe, write

ENDS = ["source", "destination"]


def test_the_verdicts_agree_both_ways(felix, stores):
    every = [case for datastore in stores for case in cases(datastore, release_of(felix))]
    recording, tally = Recording(), Tally()
    is_recording = "TORTIE_FELIX_RECORD" in os.environ
    if is_recording:
        assert release_of(felix) == RELEASE
        recording.keep_only(every)
    for case in every:
        store = stores[case.datastore]
        if is_recording and case not in recording:
            recording[case] = observe(felix, store, case)
        observed = recording[case] if is_recording else observe(felix, store, case)
        assert case not in recording or recording[case] == observed, f"seed {case.seed} was recorded otherwise"
        tally.compare(store, case, observed)
    print(f"\nCOMPARED with {felix.name}\n{tally}")
    assert not tally.disagreements, "\n".join(tally.disagreements)
    allowed, refused = tally.counts["cases allowed"], tally.counts["cases refused"]
    assert allowed + refused >= 200
    assert min(allowed, refused) >= len(every) / 3


@pytest.mark.parametrize("nftables", [False, True])
@pytest.mark.parametrize("is_passed", [False, True])
def test_an_earlier_pass_ends_a_profile_at_its_first_pass_rule(felix, etcd, is_passed, nftables):
    etcd.install_calico(release_of(felix))
    etcd.put(resource("Profile", "own", {"ingress": [{"action": "Pass", "protocol": "UDP"}, {"action": "Allow"}]}))
    endpoint = resource("HostEndpoint", "n1", {"node": "n1", "interfaceName": "eth0", "profiles": ["own"]})
    write(etcd, [endpoint] + [resource("GlobalNetworkPolicy", "on", {"ingress": [{"action": "Pass"}]})] * is_passed)
    flow = {"node": "n1", "interface": "eth0", "port": 80, "peer": "192.0.2.2"}
    assert through_felix(felix, etcd, [between("n2", "n1", 80)], nftables=nftables) == [not is_passed]
    assert etcd.run("calico_policy_info", flows=[flow]).ok()["flows"][0]["allowed"] == (not is_passed)


@pytest.mark.parametrize(("protocols", "works"), [(["TCP"], False), (["TCP", "ICMPv6"], True)])
def test_a_failsafe_port_needs_neighbour_discovery_only_over_ipv6(felix, etcd, protocols, works):
    """The generated cases know their neighbours, and probe the messages of discovery one by one."""
    etcd.install_calico(release_of(felix))
    rules = [{"action": "Allow", "protocol": protocol} for protocol in protocols]
    policy = resource("GlobalNetworkPolicy", "some", {"ingress": rules, "egress": rules})
    write(etcd, [policy, resource("HostEndpoint", "n1", {"node": "n1", "interfaceName": "*"})])
    flows = [between("n2", "n1", 22, family) for family in (4, 6)]
    assert through_felix(felix, etcd, flows, discovery=True) == [True, works]


@pytest.mark.parametrize(
    ("ingress", "egress", "works"),
    [(["destination"], ["source"], False), (["source"], ["destination"], False), (ENDS, ENDS, True)],
)
def test_a_connection_to_itself_must_be_untracked_at_both_ends(felix, etcd, ingress, egress, works):
    etcd.install_calico(release_of(felix))
    spec = {"doNotTrack": True, "applyOnForward": True}
    for direction, ends in (("ingress", ingress), ("egress", egress)):
        spec[direction] = [{"action": "Allow", "protocol": "TCP", end: {"ports": [80]}} for end in ends]
    endpoint = {"node": "n1", "interfaceName": "lo", "profiles": ["projectcalico-default-allow"]}
    write(etcd, [resource("GlobalNetworkPolicy", "fast", spec), resource("HostEndpoint", "n1", endpoint)])
    flow = between("n1", "n1", 80)
    assert through_felix(felix, etcd, [flow]) == [works]
    assert all(end["allowed"] for end in etcd.run("calico_policy_info", flows=ends_of(flow)).ok()["flows"]) == works
