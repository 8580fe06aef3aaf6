"""The migrations on Calico's own confd and BIRD, with packets between all pods. `pytest -s` shows the figures."""

import os
import time

import pytest

from lab import ROOT, resource, run_playbook
from lab.bgp.designs import BETWEEN_REFLECTORS, MESH_OFF, REFLECTOR, TO_REFLECTORS, group_peering
from lab.bgp.traffic import Traffic

GROUPS = {"cp1": "a", "w1": "a", "w2": "b", "rr1": "a", "rr2": "b"}
CLUSTER_IDS = {"one-id": {"rr1": "1.0.0.1", "rr2": "1.0.0.1"}, "two-groups": {"rr1": "1.0.0.1", "rr2": "1.0.0.2"}}
# BIRD replaces a kernel route by deleting and adding it, and a packet can fall in between. A session takes a second.
BLINK = 0.5


def inventory_of(cluster, design):
    inventory = cluster.inventory({name: {"cluster_id": value} for name, value in CLUSTER_IDS[design].items()})
    if design == "two-groups":
        for name, variables in inventory["k8s_cluster"]["hosts"].items():
            variables["calico_group_id"] = GROUPS[name]
            if name in CLUSTER_IDS[design]:
                variables["calico_rr_id"] = GROUPS[name]
    return inventory


def write_in_stock_order(store, design):
    """Only Kubespray's writes. A real run has the rest of Calico's install between them."""
    grouped = design == "two-groups"
    peerings = [group_peering("a"), group_peering("b")] if grouped else [TO_REFLECTORS]
    ids = CLUSTER_IDS[design]
    labels = {name: {REFLECTOR: "true"} | ({"calico-rr-id": GROUPS[name]} if grouped else {}) for name in ids}
    for definition in (
        MESH_OFF,
        peerings,
        BETWEEN_REFLECTORS,
        [resource("Node", name, {"bgp": {"routeReflectorClusterID": value}}) for name, value in ids.items()],
        [resource("Node", name, labels=own) for name, own in labels.items()],
    ):
        store.run("calico_resource", definition=definition).ok(changed=True)


def loss_in(outages):
    longest = max((item.seconds for item in outages), default=0)
    return f"lost {sum(item.packets for item in outages)}, longest {longest:.2f} s"


def measure(cluster, title, act):
    """The outages between ordinary nodes, and those with a reflector at one end."""
    with Traffic(cluster) as traffic:
        act()
        cluster.wait_for_routes()
        time.sleep(5)
    ordinary = [item for item in traffic.outages() if "rr" not in item.source + item.target]
    reflectors = [item for item in traffic.outages() if item not in ordinary]
    parts = [f"ordinary {loss_in(ordinary)}", f"reflectors {loss_in(reflectors)}"]
    pace = f"sent {traffic.sent}, every {traffic.mean_interval * 1000:.1f} ms, load {os.getloadavg()[0]:.1f}"
    print(f"\nMEASURED {cluster.release.version} {title}: {'; '.join(parts)}; {pace}")
    return ordinary, reflectors


@pytest.mark.parametrize("design", CLUSTER_IDS)
def test_only_a_reflectors_own_pods_lose_packets(real_cluster_on, etcd, design):
    cluster = real_cluster_on(etcd).boot(*GROUPS, ipv6=True)
    inventory = inventory_of(cluster, design)
    for name in ("migrate_to_route_reflectors", "migrate_to_mesh"):
        playbook = ROOT / f"playbooks/{name}.yml"
        ordinary, reflectors = measure(
            cluster, f"{design} {name}", lambda playbook=playbook: run_playbook(playbook, inventory).ok(changed=True)
        )
        assert [item for item in ordinary if item.seconds > BLINK] == []
        # The preview names the reflectors' pods, and no others. If these ever lose nothing, it warns in vain.
        assert {item.source for item in reflectors if item.seconds > BLINK} == set(GROUPS)

    ordinary, _ = measure(cluster, f"{design} stock", lambda: write_in_stock_order(etcd, design))
    assert len({(item.source, item.target, item.family) for item in ordinary if item.seconds > BLINK}) == 12
