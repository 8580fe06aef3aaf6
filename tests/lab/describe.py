"""lab.json: how other processes find the datastores of a lab that runs in the background."""

import json
from pathlib import Path

from .client import Json
from .etcd_store import EtcdStore
from .kube_store import KubeStore
from .pki import Pki
from .store import Store

FILE_NAME = "lab.json"


def describe(store: Store) -> Json:
    common = {
        "url": store.url,
        "connection": store.connection,
        "calicoctl_env": store.calicoctl_env,
        "pki": str(store.pki.folder),
        "ca_cert": str(store.pki.ca.cert),
        **store.pki.admin.options,
    }
    if isinstance(store, KubeStore):
        return common | {
            "storage_url": store.storage_url,
            "api_version": store.api_version,
            "kubeconfigs": store.kubeconfigs,
            "token_file": str(store.server.token_file),
        }
    assert isinstance(store, EtcdStore)
    return common | {"urls": store.urls}


def attach(state: Path | str) -> dict[str, Store]:
    """The stores, `etcd` and `kubernetes`, that `scripts/lab up` started in that folder."""
    description = json.loads((Path(state) / FILE_NAME).read_text())
    stores: dict[str, Store] = {}
    if etcd := description.get("etcd"):
        stores["etcd"] = EtcdStore(Pki(Path(etcd["pki"])), etcd["urls"])
    if kube := description.get("kubernetes"):
        rows = [line.split(",") for line in Path(kube["token_file"]).read_text().splitlines()]
        stores["kubernetes"] = KubeStore(
            Pki(Path(kube["pki"])),
            kube["url"],
            storage_url=kube["storage_url"],
            api_version=kube["api_version"],
            kubeconfigs=kube["kubeconfigs"],
            tokens={identity: token for token, _, identity, _ in rows},
        )
    return stores
