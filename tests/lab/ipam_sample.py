"""A small dual-stack cluster. As a program it fills a running lab: python -m lab.ipam_sample STATE.

The pod `lost` is gone. So is the node w3, from whose IPv4 block the pod `borrower` on w2 has its address.
"""

import sys
from pathlib import Path

from .allocator import Allocator, Pods, pod_notes, tunnel_notes
from .describe import attach
from .store import Store, resource

POOLS = {
    "default-pool": {"cidr": "10.233.64.0/20", "blockSize": 29, "vxlanMode": "Always", "natOutgoing": True},
    "default-pool-ipv6": {"cidr": "fd00:1::/112", "blockSize": 125, "vxlanMode": "Always"},
}
BLOCKS = {
    "w1": ("10.233.64.0/29", "fd00:1::/125"),
    "w2": ("10.233.64.8/29", "fd00:1::8/125"),
    "w3": ("10.233.64.16/29", "fd00:1::10/125"),
}
LOST = ["10.233.64.2", "fd00:1::2"]
W3_TUNNELS = ["10.233.64.16", "fd00:1::10"]
BORROWED = "10.233.64.17"


def fill(store: Store, pods_in: Store | None = None) -> None:
    store.install_calico()
    allocator, pods = Allocator(store), Pods(pods_in or store)
    for name, spec in POOLS.items():
        store.put(resource("IPPool", name, spec))
    for node, cidrs in BLOCKS.items():
        for cidr in cidrs:
            allocator.allocate_in(cidr, f"vxlan-{'v6-' * (':' in cidr)}tunnel-addr-{node}", tunnel_notes(node))
    for number, node in enumerate(("w1", "w2"), 1):
        for each in {store, pods_in or store}:
            each.add_node(node, ipv4=f"192.0.2.{number}/24")
    places = {
        "web": ("w1", BLOCKS["w1"]),
        "lost": ("w1", BLOCKS["w1"]),
        "borrower": ("w2", (BLOCKS["w3"][0], BLOCKS["w2"][1])),
    }
    for pod, (node, cidrs) in places.items():
        addresses = [allocator.allocate_in(cidr, f"k8s-pod-network.{pod}", pod_notes(node, pod))[0] for cidr in cidrs]
        if pod != "lost":
            pods.start(pod, node)
            pods.report(pod, node, addresses)


if __name__ == "__main__":
    for running in attach(Path(sys.argv[1])).values():
        fill(running)
