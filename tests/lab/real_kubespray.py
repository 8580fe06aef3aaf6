"""What a harmless copy of a real Kubespray needs to run against the lab."""

import shlex
from pathlib import Path

from .client import Json
from .inventories import cluster_of
from .store import Store
from .tools import TOOLS, UnavailableError, find_tool, paths_from

FACTS = {
    "ansible_architecture": "x86_64",
    "ansible_distribution": "Debian",
    "ansible_distribution_major_version": "12",
    "ansible_distribution_release": "bookworm",
    "ansible_distribution_version": "12",
    "ansible_os_family": "Debian",
    "ansible_system": "Linux",
}


def program_for(kubespray: Path) -> str:
    """The Ansible nearest to the one that this release asks for."""
    old = "minimal_ansible_version: 2.18" not in (kubespray / "playbooks/ansible_version.yml").read_text()
    older = TOOLS / "ansible-2.16/bin/ansible-playbook"
    return str(older) if old and older.exists() else find_tool("ansible-playbook")


def with_workers(inventory: Json) -> Json:
    groups = inventory["all"]["children"]
    groups["kube_node"] = {"hosts": {host: None for host in inventory["all"]["hosts"] if host.startswith("w")}}
    groups["etcd"] = {"hosts": {"cp1": None}}
    return inventory


def real_cluster(letter: str, store: Store, root: Path) -> Json:
    """Its calicoctl.sh only fails."""
    inventory = with_workers(cluster_of(letter, store, root))
    inventory["all"]["vars"] |= FACTS | {"bin_dir": _wrapper(root / "failing", "exit 1"), "retry_stagger": 1}
    return inventory


def real_calicoctl(store: Store, root: Path) -> Json:
    """The extra variables for a calicoctl.sh that is the real calicoctl, and can reach only the lab."""
    if not paths_from("CALICOCTL"):
        raise UnavailableError("CALICOCTL is not set")
    variables = [f"{name}={value}" for name, value in store.calicoctl_env.items()]
    command = shlex.join(["env", *variables, str(paths_from("CALICOCTL")[0]), "--allow-version-mismatch"])
    return {"bin_dir": _wrapper(root / "real", f'exec {command} "$@"')}


def _wrapper(folder: Path, script: str) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "calicoctl.sh").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "calicoctl.sh").chmod(0o755)
    return str(folder)
