"""A folder that holds what Kubespray leaves under /etc on a host."""

import json
import shutil
from pathlib import Path

from .client import Json
from .kube_store import KubeStore
from .store import Store


def empty_host(root: Path) -> dict[str, str]:
    """The variables that move every path of the roles under `root`."""
    return {
        "kube_config_dir": f"{root}/kubernetes",
        "calico_common_cni_config_dir": f"{root}/cni",
        "calico_cert_dir": f"{root}/calico/certs",
        "etcd_cert_dir": f"{root}/etcd/ssl",
        "calico_route_reflector_legacy_unit": f"{root}/systemd/calico-rr.service",
        "calico_route_reflector_legacy_environment": f"{root}/calico/calico-rr.env",
    }


def lay_out(store: Store, root: Path, host: str, *, calico_installed: bool = True) -> dict[str, str]:
    """Write the files of that host, and return its variables. Calico's own files appear only with its install."""
    plugin: Json = {"type": "calico"}
    if isinstance(store, KubeStore):
        variables = {"calico_datastore": "kdd"}
        files = {"kubernetes/admin.conf": Path(store.kubeconfigs["admin"])}
        calico_files = {"cni/calico-kubeconfig": Path(store.kubeconfigs["worker"])}
        plugin["datastore_type"] = "kubernetes"
    else:
        variables = {"calico_datastore": "etcd", "etcd_access_addresses": store.url}
        sources = (store.pki.ca.cert, store.pki.admin.cert, store.pki.admin.key)
        names = ("ca.pem", f"node-{host}.pem", f"node-{host}-key.pem")
        files = {f"etcd/ssl/{name}": source for name, source in zip(names, sources, strict=True)}
        links = ("calico/certs/ca_cert.crt", "calico/certs/cert.crt", "calico/certs/key.pem")
        calico_files = dict(zip(links, sources, strict=True))
        keys = ("etcd_ca_cert_file", "etcd_cert_file", "etcd_key_file")
        plugin |= {"etcd_endpoints": store.url} | {key: str(root / link) for key, link in zip(keys, links, strict=True)}
    for name, source in (files | calico_files if calico_installed else files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / name)
    if calico_installed:
        (root / "cni").mkdir(exist_ok=True)
        (root / "cni/10-calico.conflist").write_text(json.dumps({"plugins": [plugin, {"type": "portmap"}]}))
    return empty_host(root) | variables
