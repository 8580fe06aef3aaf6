"""The roles see what Kubespray would see, whichever hosts the play has."""

import json

import pytest

from lab import faults, planted, resource, run_playbook
from lab.inventories import stored_mesh
from lab.kubespray_host import lay_out
from lab.releases import NEWEST, OLDEST, ansible_program
from lab.sample import sample_inventory

ROLES = ["calico_preflight", "calico_datastore_wait", "calico_config", "calico_peering"]
GROUPS = {"kube_control_plane": ["cp1"], "kube_node": ["w1", "w2"]}
SETTINGS = {
    "calico_network_backend": "bird",
    "global_as_num": 65009,
    "nat_outgoing": False,
    "calico_advertise_cluster_ips": True,
    "peer_with_router": True,
    "peers": [{"router_id": "198.51.100.1", "as": "{{ global_as_num - 8 }}", "scope": "global"}],
}


@pytest.fixture
def sample(etcd, tmp_path):
    def make(groups=GROUPS, hosts=None, **settings):
        own = {}
        for number, host in enumerate(("cp1", "w1", "w2"), start=1):
            etcd.add_node(host, ipv4=f"192.0.2.{number}/24")
            own[host] = lay_out(etcd, tmp_path / host, host) | (hosts or {}).get(host, {})
            # Without the group's variables, the roles would even look for the wrong datastore.
            settings = {key: own[host].pop(key) for key in ("calico_datastore", "etcd_access_addresses")} | settings
        return sample_inventory(tmp_path / "inventory", groups, own, SETTINGS | settings)

    return make


def play(inventory, hosts="all", *args, roles=ROLES, program=None, **keywords):
    plays = [{"hosts": hosts, "gather_facts": False, "roles": roles, **keywords}]
    return run_playbook(plays, inventory, args=args, program=program)


def assert_configured(store):
    bgp = store.get("BGPConfiguration", "default")["spec"]
    assert (bgp["asNumber"], bgp["serviceClusterIPs"]) == (65009, [{"cidr": "10.233.0.0/18"}])
    assert not store.get("IPPool", "default-pool")["spec"].get("natOutgoing")
    assert store.get("BGPPeer", "global-198.51.100.1")["spec"]["asNumber"] == 65001
    assert stored_mesh(store) is False


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_the_settings_of_k8s_cluster_count_without_that_group(etcd, sample, release):
    inventory, program = sample(), ansible_program(release)
    play(inventory, "all", "--limit=w2", program=program).ok(changed=True)
    assert_configured(etcd)
    before = etcd.versions()

    for hosts in ("all", "localhost"):
        run = play(inventory, hosts, program=program).ok(changed=False)
        assert release == OLDEST or "DEPRECATION" not in run.output, "2.16 warns of its own argument validation"
    assert etcd.versions() == before


def test_old_group_names_load_the_settings_too(etcd, sample):
    play(sample({"kube-master": ["cp1"], "kube-node": ["w1", "w2"]}), "w1").ok(changed=True)
    assert_configured(etcd)


def test_four_roles_show_a_few_tasks_and_end_with_what_changed(sample):
    inventory = sample()
    first = play(inventory).ok()
    second = play(inventory).ok()

    assert len(first.find(host="cp1")) <= 15
    assert [line for line in first.output.splitlines() if line.startswith("Created")] == [
        "Created FelixConfiguration default; IPPool default-pool; BGPConfiguration default.",
        "Created BGPPeer global-198.51.100.1. Updated BGPConfiguration default.",
    ]
    assert second.output.splitlines().count("Nothing to change.") == 2


def test_a_connection_in_that_group_is_used_and_never_shown(etcd, sample):
    given = etcd.connection | {"api_key": "{{ omit }}", "no_proxy": "{{ nothing | default(omit) }}"}
    inventory = sample(calico_connection=given | {"etcd_password": "{{ omit }}"}, etcd_access_addresses=planted())
    play(inventory, "w1", "-vvvv").ok(changed=True)
    assert_configured(etcd)


def test_a_control_plane_host_that_ansible_cannot_see_stops_the_run(etcd, sample):
    inventory = sample(calico_common_control_plane_host="w1")
    before = etcd.versions()
    [failure] = play(inventory, roles=["calico_config"]).find(status="failed")
    assert "calico_common_control_plane_host is 'w1'" in failure.result["msg"]
    assert "k8s_cluster" in failure.result["msg"]
    assert etcd.versions() == before


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_a_setting_that_cannot_be_evaluated_never_becomes_the_default(etcd, sample, release):
    etcd.put(resource("BGPConfiguration", "default", {"asNumber": 65009}))
    inventory, program = sample(global_as_num="{{ vault_as }}", peers=[]), ansible_program(release)

    output = " ".join(play(inventory, roles=["calico_config"], program=program).ok().output.split())
    assert "global_as_num can't be evaluated for host 'cp1', and counts as unset: 'vault_as' is undefined" in output
    assert etcd.get("BGPConfiguration", "default")["spec"]["asNumber"] == 65009

    broken = {"nat_outgoing": f"{{{{ '{planted()}' | from_json }}}}"}
    [failure] = play(inventory, roles=["calico_config"], program=program, vars=broken).find(status="failed")
    assert "nat_outgoing can't be evaluated" in failure.result["msg"]


def test_with_serial_each_host_is_evaluated_once_and_again_in_its_own_batch(etcd, sample, tmp_path):
    log = tmp_path / "evaluated"
    noted = f"{{{{ lookup('pipe', 'echo ' ~ inventory_hostname ~ ' >> {log}; echo 65010') }}}}"
    play(sample(hosts={"w2": {"local_as": noted}}), roles=["calico_peering"], serial=1).ok(changed=True)
    assert log.read_text().split() == ["w2", "w2"]
    assert etcd.get("Node", "w2")["spec"]["bgp"]["asNumber"] == 65010


def test_a_role_s_deadline_can_be_set(etcd, sample, front_for):
    front = front_for(etcd)
    front.inject(faults.stall)
    inventory = sample(calico_connection=front.connection)
    for role in ("calico_config", "calico_peering"):
        [failure] = play(inventory, roles=[role], vars={f"{role}_timeout": 1}).find(status="failed")
        assert failure.result["error_kind"] == "timeout"
        assert failure.result["elapsed"] < 30


def test_an_extra_variable_outranks_the_inventory_from_localhost(etcd, sample):
    play(sample(), "localhost", "-e", "calico_config_as_number=65100", roles=["calico_config"]).ok(changed=True)
    assert etcd.get("BGPConfiguration", "default")["spec"]["asNumber"] == 65100


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
@pytest.mark.parametrize("action", ["set_fact", "include_vars"])
def test_peers_that_a_task_sets_are_not_pruned_before_their_host_s_turn(etcd, sample, tmp_path, action, release):
    peers = {"peers": [{"router_id": "198.51.100.1", "as": 65001}]}
    (tmp_path / "peers.json").write_text(json.dumps(peers))
    task = {action: peers if action == "set_fact" else str(tmp_path / "peers.json")}
    inventory = sample(peers=[], calico_peering_prune=True)
    keywords = {"roles": ["calico_peering"], "pre_tasks": [task], "program": ansible_program(release)}
    play(inventory, **keywords).ok(changed=True)
    before = etcd.versions()
    play(inventory, "w1", **keywords).ok(changed=False)
    assert etcd.versions() == before


def test_each_turn_of_a_loop_walks_the_inventory_with_its_own_variables(etcd, sample):
    task = {
        "include_role": {"name": "calico_peering"},
        "vars": {"calico_peering_local_as": "{{ _number }}", "calico_peering_hosts": ["w2"]},
        "loop": [65010, 65011],
        "loop_control": {"loop_var": "_number"},
    }
    play(sample(), "w1", roles=[], tasks=[task]).ok(changed=True)
    assert etcd.get("Node", "w2")["spec"]["bgp"]["asNumber"] == 65011
