"""The Kubespray inventories in tests/inventories, pointed at a lab datastore."""

import json
from pathlib import Path

import yaml

from .client import Json
from .kubespray_host import empty_host, lay_out
from .store import Store, resource
from .tools import ROOT

FOLDER = ROOT / "tests/inventories"
LETTERS = "abcdefgh"


def read_inventory(letter: str) -> Json:
    inventory: Json = yaml.safe_load(next(FOLDER.glob(f"{letter}-*.yml")).read_text())
    return inventory


def stock_objects(letter: str) -> list[Json]:
    objects: list[Json] = json.loads(next(FOLDER.glob(f"{letter}-*.stock.json")).read_text())
    return objects


def cluster_of(letter: str, store: Store, root: Path, *, calico_installed: bool = True) -> Json:
    """Register the inventory's Nodes and lay out its hosts under `root`. Only cp1 gets an administrator's rights."""
    inventory = read_inventory(letter)
    suffix = ".example.org" if "kube_override_hostname" in inventory["all"]["vars"] else ""
    for number, (host, variables) in enumerate(inventory["all"]["hosts"].items(), start=1):
        store.add_node(host + suffix, ipv4=f"192.0.2.{100 + number}/24")
        variables.update(lay_out(store, root / host, host, calico_installed=calico_installed))
        if host != "cp1":
            (root / host / "kubernetes/admin.conf").unlink(missing_ok=True)
    # Kubespray creates no filters, and calicoctl refuses a peer whose filter is missing.
    if '"filters"' in json.dumps(inventory):
        store.put(resource("BGPFilter", "f1"))
    return inventory


def uninstalled(letter: str, root: Path) -> Json:
    """The inventory, with hosts that have no credentials yet."""
    inventory = read_inventory(letter)
    for host, variables in inventory["all"]["hosts"].items():
        variables.update(empty_host(root / host))
    return inventory


def stored_mesh(store: Store) -> bool | None:
    settings = store.get("BGPConfiguration", "default") or {}
    enabled: bool | None = settings.get("spec", {}).get("nodeToNodeMeshEnabled")
    return enabled
