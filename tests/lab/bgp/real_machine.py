"""A node that runs Calico's own confd and BIRD."""

import base64
import hashlib
import json
from pathlib import Path

from ..client import Json
from ..etcd_store import EtcdStore
from ..process import Process
from ..store import Store, resource
from .confd import Snapshot
from .machine import Machine
from .programs import Confd, Release
from .relay import Relay
from .render import BLOCK_SIZES, POOLS


def pools() -> list[Json]:
    modes = {"ipipMode": "Never", "vxlanMode": "Never", "nodeSelector": "all()"}
    return [
        resource("IPPool", f"pods-{family}", {"cidr": cidr, "blockSize": BLOCK_SIZES[family], **modes})
        for family, cidr in POOLS.items()
    ]


def put_affinity(store: Store, node: str, block: str) -> None:
    """confd announces the blocks that are affine to its node."""
    if isinstance(store, EtcdStore):
        key = f"/calico/ipam/v2/host/{node}/ipv{6 if ':' in block else 4}/block/{block.replace('/', '-')}"
        store.gateway.put(key, json.dumps({"state": "confirmed"}).encode())
    else:
        name = f"{node}-{block.translate(str.maketrans('.:/', '---'))}"
        spec = {"node": node, "cidr": block, "state": "confirmed", "deleted": "false", "type": "host"}
        # From v3.31, confd lists them by these labels.
        digest = base64.b32encode(hashlib.sha3_256(node.encode()).digest()).decode()
        labels = {
            "projectcalico.org/hostname-hash": digest.rstrip("="),
            "projectcalico.org/affinity-type": "host",
            "projectcalico.org/ip-version": "6" if ":" in block else "4",
        }
        store.put(resource("BlockAffinity", name, spec, labels=labels))


class RealMachine(Machine):
    def __init__(
        self, name: str, number: int, folder: Path, families: tuple[int, ...], release: Release, store: Store
    ) -> None:
        self._release = release
        super().__init__(name, number, folder, families)
        self._relay = Relay(self.namespace, store.url)
        self.confd = Confd(release, self.namespace, store, folder)
        self._watcher = Process(self.confd.command(name), folder / "confd.log")
        for family in families:
            put_affinity(store, name, self.blocks[family])

    def configure(self, _: Snapshot) -> None:
        """Start confd, and BIRD once that has rendered. From then on confd follows the datastore by itself."""
        if self.follows_datastore and not self._watcher.running:
            self._watcher.start()
            self._watcher.wait_until(lambda: len(list(self.folder.glob("bird*.cfg"))) == 6)
            self.restart()

    def run_as_rendered(self) -> None:
        """Render once, and start BIRD without a graceful restart, which a faulty session would hold up."""
        self.confd.render(self.name)
        for daemon in self.daemons.values():
            daemon.command.remove("-R")
        self.restart()

    def stop(self) -> None:
        self._watcher.stop()
        self._relay.close()
        super().stop()

    def _program(self, family: int) -> str:
        return self._release.bird(family)
