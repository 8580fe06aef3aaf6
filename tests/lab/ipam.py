"""IPAM's objects, which etcd keeps outside Calico's other resources."""

import json

from .etcd_store import EtcdStore
from .store import Store, resource


def put_block(store: Store, cidr: str) -> None:
    """An IPAM block with nothing allocated in it."""
    block = {"cidr": cidr, "allocations": [], "unallocated": [], "attributes": [], "strictAffinity": False}
    if isinstance(store, EtcdStore):
        key = f"/calico/ipam/v2/assignment/ipv{6 if ':' in cidr else 4}/block/{cidr.replace('/', '-')}"
        store.gateway.put(key, json.dumps(block).encode())
    else:
        store.put(resource("IPAMBlock", cidr.translate(str.maketrans(".:/", "---")), block))


def put_controllers_configuration(store: Store) -> None:
    """`calicoctl ipam check` fails without the one that calico-kube-controllers leaves."""
    controllers = {"loadBalancer": {"assignIPs": "AllServices"}}
    store.put(resource("KubeControllersConfiguration", "default", {"controllers": controllers}))
