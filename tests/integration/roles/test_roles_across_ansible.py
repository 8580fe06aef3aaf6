"""The roles on each supported ansible-core, with a secret connection at the highest verbosity."""

from pathlib import Path

import pytest
import yaml

from lab import planted, resource
from lab.releases import OLDEST, RELEASES, Collection, ansible_program

DEBIANS = Path("/usr/bin/ansible-playbook")
ROLES = ["calico_datastore_wait", "calico_preflight", "calico_route_reflector"]


@pytest.fixture(params=["debian", *RELEASES])
def program(request):
    if request.param != "debian":
        return ansible_program(request.param)
    if not DEBIANS.exists():
        pytest.skip(f"{DEBIANS} is not installed")
    return str(DEBIANS)


def there_and_back(prefix=""):
    removal = {"role": prefix + ROLES[-1], "calico_route_reflector_state": "absent"}
    return [{"hosts": "calico_rr", "roles": [prefix + role for role in ROLES]}, {"hosts": "rr2", "roles": [removal]}]


def fill(store):
    store.install_calico()
    store.put(resource("IPPool", "default-pool", {"cidr": "10.233.64.0/18", "blockSize": 24, "vxlanMode": "Always"}))
    store.add_node("rr1")
    store.add_node("rr2")


def assert_only_rr1_reflects(store):
    assert ["routeReflectorClusterID" in store.get("Node", name)["spec"]["bgp"] for name in ("rr1", "rr2")] == [
        True,
        False,
    ]


def test_from_the_collection_with_kubesprays_credentials(etcd_cluster, program, tmp_path):
    fill(etcd_cluster.store)
    etcd_cluster.add_host("rr2", calico_installed=False)
    for variables in etcd_cluster.hosts.values():
        del variables["calico_datastore"]
    etcd_cluster.vars["calico_preflight_warn_only"] = ["ipv4_pool"]
    env = Collection.lay_out(tmp_path).env

    run = etcd_cluster.plays(there_and_back("tortie.calico."), program=program, env=env).ok(changed=True)

    output = " ".join(run.output.split())
    assert "Using etcd" in output
    assert "calico_pool_blocksize to 24" in output
    assert OLDEST in program or "DEPRECATION" not in output, "2.16 warns of its own argument validation"
    assert_only_rr1_reflects(etcd_cluster.store)


def test_a_removal_that_costs_routes_in_one_address_family_is_refused(etcd_cluster, program):
    """w1 is isolated in IPv6 already, which must not excuse isolating it in IPv4."""
    store = etcd_cluster.store
    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False}))
    store.put(resource("BGPPeer", "a", {"node": "cp1", "peerSelector": "has(reflects)"}))
    store.put(resource("BGPPeer", "b", {"node": "rr2", "peerSelector": "all()"}))
    for number, name in enumerate(("cp1", "w1", "rr1", "rr2"), start=1):
        reflector = {"labels": {"reflects": ""}, "routeReflectorClusterID": f"1.0.0.{number}"} if "rr" in name else {}
        ipv6 = {} if name == "rr2" else {"ipv6Address": f"2001:db8::{number}/64"}
        store.add_node(name, ipv4=f"192.0.2.{number}/24", **ipv6, **reflector)
    before = store.versions()

    run = etcd_cluster.plays(there_and_back()[1:], program=program)

    assert "Without rr2, routes would be lost on cp1, rr1, w1. The" in run.find(status="failed")[0].result["msg"]
    assert store.versions() == before


def test_from_the_roles_path_no_secret_shows(kube_cluster, program):
    store = kube_cluster.store
    fill(store)
    kube_cluster.wipe()
    kubeconfig = yaml.safe_load(Path(store.kubeconfigs["admin"]).read_text())
    kubeconfig["users"].append({"name": "other", "user": {"token": planted()}})
    kube_cluster.vars |= {"calico_connection": {"kubeconfig": kubeconfig}, "calico_pool_blocksize": 24}
    refused = {"calico_connection": {"host": store.url, "api_key": planted(), "ca_cert": str(store.pki.ca.cert)}}
    failures = [
        {"hosts": "rr1", "ignore_errors": True, "roles": [{"role": role, **variables} for role in ROLES]}
        for variables in (
            refused,
            refused | {"calico_route_reflector_timeout": "soon"},
            {"calico_connection": planted()},
        )
    ]

    # run_playbook fails when any planted secret, or any key of the lab, is in the output.
    run = kube_cluster.plays(there_and_back() + failures[:2], "-vvvv", "--diff", program=program).ok(changed=True)

    assert "auth" in {task.result.get("error_kind") for task in run.find(status="ignored")}
    assert_only_rr1_reflects(store)
    assert kube_cluster.plays([{**failures[2], "ignore_errors": False}], "-vvvv", program=program).returncode != 0
