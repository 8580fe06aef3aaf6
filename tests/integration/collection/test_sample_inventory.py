"""Every role that a cluster needs, from the tarball, on the newest Ansible, with Kubespray's sample inventory."""

import pytest
import yaml

from lab import ROOT
from lab.bgp import BgpCluster
from lab.inventories import stored_mesh
from lab.kubespray_host import lay_out
from lab.releases import NEWEST, Collection
from lab.sample import sample_inventory

GROUPS = {"kube_control_plane": ["cp1"], "kube_node": ["w1"], "calico_rr": ["rr1"]}
SETTINGS = {"calico_network_backend": "bird", "calico_vxlan_mode": "Never", "global_as_num": 65009}


@pytest.fixture(scope="module")
def newest(tarball, tmp_path_factory):
    return Collection.install(tarball, tmp_path_factory.mktemp("newest"), NEWEST)


def documented_plays():
    (play,) = yaml.safe_load((ROOT / "molecule/peering/converge.yml").read_text())
    for task in play["tasks"]:
        role = task["ansible.builtin.import_role"]
        role["name"] = "tortie.calico." + role["name"]
    return [play]


def assert_it_runs_twice(collection, store, folder, kubespray=None):
    with BgpCluster(store) as cluster:
        hosts = {
            name: lay_out(store, machine.folder / "etc", name) | {"calico_bgp_check_socket_dir": str(machine.folder)}
            for name, machine in cluster.boot("cp1", "w1", "rr1").machines.items()
        }
        hosts["rr1"]["cluster_id"] = "1.0.0.1"
        inventory = sample_inventory(folder / "inventory", GROUPS, hosts, SETTINGS, kubespray)

        first = collection.play(documented_plays(), inventory, release=NEWEST).ok(changed=True)

        assert store.get("BGPConfiguration", "default")["spec"]["asNumber"] == 65009
        assert store.get("Node", "rr1")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
        assert (sorted(store.names("BGPPeer")), stored_mesh(store)) == (["peer-to-rrs", "rr-mesh"], False)
        before = store.versions()
        second = collection.play(documented_plays(), inventory, release=NEWEST).ok(changed=False)
        gate = {"hosts": "all", "gather_facts": False, "roles": ["tortie.calico.calico_bgp_check"]}
        collection.play([gate], inventory, release=NEWEST, extra_vars={"calico_bgp_check_wait_for": "exact"}).ok()
        doctor = collection.play("tortie.calico.doctor", inventory, release=NEWEST).ok(changed=False)
        assert store.versions() == before

    report = doctor.output
    for words in ("Errors: 0.", "as the inventory asks", "Route reflectors: rr1", "w1: 1 of 1 sessions"):
        assert words in report
    assert all("DEPRECATION" not in run.output for run in (first, second, doctor))


def test_on_a_stand_in_for_the_sample(newest, store, tmp_path):
    assert_it_runs_twice(newest, store, tmp_path)


def test_on_the_sample_as_it_is_shipped(newest, store, tmp_path, kubespray_dir):
    assert_it_runs_twice(newest, store, tmp_path, kubespray_dir)
