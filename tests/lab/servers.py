"""Starts datastores, and stops them all when it is closed."""

import itertools
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Self, TypeVar

from . import crds as crd_sets
from .apiserver import ApiServer
from .etcd import Etcd
from .etcd_store import EtcdStore
from .kube_store import KubeStore
from .pki import KeyPair, Pki

Server = TypeVar("Server")


class Lab:
    """A context manager. Credentials, data and logs go into `folder`."""

    def __init__(self, folder: Path, pki: Pki | None = None) -> None:
        self.folder = folder
        self.pki = pki or Pki(folder / "pki")
        self._numbers = itertools.count(1)
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def keep(self, server: AbstractContextManager[Server]) -> Server:
        """Start another kind of server, and stop it with the rest."""
        return self._cleanup.enter_context(server)

    def etcd(self, *, members: int = 1, flags: Sequence[str] = (), certificate: KeyPair | None = None) -> EtcdStore:
        folder = self.folder / f"etcd-{next(self._numbers)}"
        server = Etcd(folder, self.pki, members=members, flags=flags, certificate=certificate)
        self._run(server, folder)
        store = EtcdStore(self.pki, server.urls)
        store.server = server
        self._cleanup.callback(store.close)
        return store

    def kubernetes(self, crds: str | None = None, *, flags: Sequence[str] = ()) -> KubeStore:
        folder = self.folder / f"kubernetes-{next(self._numbers)}"
        server = ApiServer(folder, self.pki, crds=crds or crd_sets.default_set(), flags=flags)
        self._run(server, folder)
        store = KubeStore(
            self.pki,
            server.url,
            storage_url=server.etcd.urls[0],
            api_version=crd_sets.api_version(server.crds),
            kubeconfigs=server.kubeconfigs,
            tokens=server.tokens,
        )
        store.server = server
        self._cleanup.callback(store.close)
        return store

    def _run(self, server: Etcd | ApiServer, folder: Path) -> None:
        self._cleanup.callback(_remove_data, folder)
        self._cleanup.callback(server.stop)
        server.start()


def _remove_data(folder: Path) -> None:
    """Each etcd member reserves over 100 MB; the logs stay."""
    for data in list(folder.rglob("member")):
        shutil.rmtree(data)
