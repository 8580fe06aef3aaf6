"""Inventories in the shape of Kubespray's sample, which has settings for the group k8s_cluster but not that group."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from .client import Json

# The sample's settings that concern us.
_STAND_IN: dict[str, Json] = {
    "all/etcd.yml": {"etcd_deployment_type": "host"},
    "k8s_cluster/k8s-cluster.yml": {
        "kube_config_dir": "/etc/kubernetes",
        "kube_cert_dir": "{{ kube_config_dir }}/ssl",
        "kube_service_addresses": "10.233.0.0/18",
        "kube_pods_subnet": "10.233.64.0/18",
        "kube_pods_subnet_ipv6": "fd85:ee78:d8a6:8607::1:0000/112",
        "kube_apiserver_ip": "{{ only_kubespray_defines_this | and_has_this_filter }}",
    },
    "k8s_cluster/k8s-net-calico.yml": {"calico_pool_blocksize": 26},
}


def save(path: Path, variables: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(dict(variables)))


def sample_inventory(
    folder: Path,
    groups: Mapping[str, Sequence[str]],
    hosts: Mapping[str, Json],
    settings: Json,
    kubespray: Path | None = None,
) -> Path:
    """Fills in the sample of that Kubespray, or else a stand-in. `settings` go into group_vars/k8s_cluster."""
    if kubespray:
        shutil.copytree(kubespray / "inventory/sample", folder)
    else:
        for name, variables in _STAND_IN.items():
            save(folder / "group_vars" / name, variables)
        (folder / "inventory.ini").write_text(
            "[kube_control_plane]\n[etcd:children]\nkube_control_plane\n[kube_node]\n"
        )
    with (folder / "inventory.ini").open("a") as file:
        file.writelines(f"\n[{group}]\n" + "\n".join(names) + "\n" for group, names in groups.items())
    save(folder / "group_vars/k8s_cluster/ours.yml", settings)
    for host, variables in hosts.items():
        save(folder / f"host_vars/{host}.yml", {"ansible_connection": "local", "ansible_become": False, **variables})
    return folder / "inventory.ini"
