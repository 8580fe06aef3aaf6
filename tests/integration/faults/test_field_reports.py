"""Public bug reports about calicoctl and Kubespray that concern connections, Nodes or the version check."""

import pytest

from lab import closed_url, crds, faults, operations, resource, run_module
from lab.proxy import Proxy

REFLECTOR = {"route_reflector_cluster_id": "1.0.0.1", "labels": {"i-am-a-route-reflector": "true"}}


def test_the_version_check_does_not_hang_on_an_unreachable_etcd(etcd, front_for):
    """projectcalico/calico issues 5266 and 5201."""
    etcd.install_calico()
    dead = [front_for(etcd, silent=True).url, closed_url()]
    result = run_module("calico_version_check", timeout=2, **etcd.connection_via(*dead))
    result.failure(("connect", "timeout"), *dead).within(2)
    assert run_module("calico_version_check", **etcd.connection_via(*dead, etcd.url)).ok().at_once()["installed"]


def test_an_update_conflict_does_not_stop_a_reflector(front):
    """projectcalico/calico issue 4244; Kubespray issues 6504 and 7644."""
    store = front.store

    def heartbeat():
        beat = {"example.com/beat": str(len(front.writes))}
        store.edit_raw("Node", "node-1", lambda node: node["metadata"]["annotations"].update(beat))

    # One conflict more than Kubespray's workaround can take.
    front.inject(faults.preceded_by(heartbeat), faults.writes, times=12)
    assert run_module("calico_node", name="node-1", **REFLECTOR, **front.connection).ok(changed=True)["attempts"] == 13
    node = store.get("Node", "node-1")
    assert node["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
    assert node["metadata"]["labels"]["i-am-a-route-reflector"] == "true"
    assert store.raw("Node", "node-1")["metadata"]["annotations"]["example.com/beat"] == "12"


def test_a_worker_that_may_not_create_a_peering_is_told_who_and_what(kube):
    """Kubespray issue 12135."""
    result = operations.WRITES["create"].run(kube.connection_as("worker"))
    result.failure("forbidden", "calico-cni-plugin", "cannot get", "bgppeers").at_once()


def test_a_refused_label_gives_the_servers_reason_and_an_existing_one_needs_no_right(kube):
    """Kubespray issues 10842 and 11076."""
    kube.add_node("node-1", labels={"rack": "a"})
    reader = {"name": "node-1", **kube.connection_as("node-reader")}
    result = run_module("calico_node", labels={"rack": "b"}, **reader)
    result.failure("forbidden", "node-reader", "cannot update", "nodes/status").at_once()
    run_module("calico_node", labels={"rack": "a"}, **reader).ok(changed=False)


def test_an_inventory_name_that_is_not_the_node_name_is_pointed_out(store):
    """Kubespray pull request 5595."""
    store.add_node("rr1.example.org")
    store.run("calico_node", name="rr1", **REFLECTOR).failure("not_found", "rr1.example.org").at_once()


def test_a_half_installed_cluster_is_not_too_old(kube_with, kube):
    """Kubespray issues 9891 and 8931."""

    def check(store, **options):
        return store.run("calico_version_check", minimum="3.27.0", **options)

    assert check(kube_with(crds.NONE)).ok()["installed"] is False
    assert check(kube).ok()["installed"] is False
    kube.put(resource("ClusterInformation", "default", {"datastoreReady": True}))
    assert check(kube).ok()["installed"] is False
    check(kube, datastore_type="kkd").failure("invalid_argument", "kkd", "kdd")
    kube.install_calico("v3.26.4")
    check(kube).failure("version", "3.26.4", "3.27.0")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_proxy_variables_capture_nothing(seeded, host):
    """Kubespray pull request 1925 and issue 8864; projectcalico/calico issue 872."""
    url = seeded.url.replace("127.0.0.1", host)
    with Proxy(url) as proxy:
        env = {
            name: proxy.url for lower in ("https_proxy", "http_proxy", "all_proxy") for name in (lower, lower.upper())
        }
        run_module("calico_wait_for_datastore", env=env, **seeded.connection_via(url)).ok()
        assert not proxy.arrivals
        # Asked for, it is used, whatever no_proxy says.
        run_module("calico_version_check", proxy=proxy.url, env={"no_proxy": "*"}, **seeded.connection_via(url)).ok()
        assert proxy.tunnels


def test_a_dead_proxy_is_blamed_and_not_the_datastore(store):
    proxy = closed_url().replace("https", "http")
    store.run("calico_version_check", proxy=proxy, timeout=1).failure("connect", "proxy", proxy)
