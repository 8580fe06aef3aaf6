"""Machines on one switch, whose BIRD configurations follow a datastore."""

import http.client
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any, Self

from ..client import Json
from ..kube_store import KubeStore
from ..kubespray_host import lay_out
from ..process import wait_until
from ..store import Store
from .confd import Snapshot
from .machine import Machine
from .network import Switch, require_namespaces
from .programs import Release
from .real_machine import RealMachine, pools

_POLL_SECONDS = 0.1


class BgpCluster:
    """A context manager. Beside etcd, `kubernetes` gets a Node for each machine too.

    With `release` the machines run Calico's own programs, and otherwise Debian's BIRD and the lab's renderer.
    """

    def __init__(self, store: Store, kubernetes: KubeStore | None = None, release: Release | None = None) -> None:
        require_namespaces()
        if release:
            release.bird(4)
        self.release = release
        self.store = store
        self.kubernetes = kubernetes
        # A socket's path has at most 107 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="tortie-bgp-", dir="/tmp"))
        self.machines: dict[str, Machine] = {}
        self._added = 0
        self._switch = Switch(self.folder / "switch")
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._confd = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        if self._confd.is_alive():
            self._confd.join()
        for machine in self.machines.values():
            machine.stop()
        self._switch.close()
        shutil.rmtree(self.folder)

    def add(self, name: str, *, ipv6: bool = False, **node: Any) -> Machine:
        """Plug a machine in and register its Node. `node` is for Store.add_node."""
        self._added += 1
        machine = self.plug(name, self._added, (4, 6) if ipv6 else (4,))
        if ipv6:
            node["ipv6Address"] = machine.networks[6]
        self.store.add_node(name, ipv4=machine.networks[4], **node)
        if self.kubernetes:
            self.kubernetes.add_node(name, ipv4=None)
        return machine

    def plug(self, name: str, number: int, families: tuple[int, ...]) -> Machine:
        """A machine, without a Node."""
        place = (name, number, self.folder / name, families)
        machine = RealMachine(*place, self.release, self.store) if self.release else Machine(*place)
        with self._lock:
            self.machines[name] = machine
            self._switch.plug(machine.namespace, f"port{number}", list(machine.networks.values()))
        return machine

    def remove(self, name: str) -> None:
        """Pull a machine's plug. Its Calico Node stays."""
        with self._lock:
            self.machines.pop(name).stop()
        if self.kubernetes:
            self.kubernetes.delete("Node", name)

    def stall(self, *, replaced: str, by: str, rebooted: str) -> None:
        """Replace a machine and reboot another. Both then wait for the old one, while their other sessions are up."""
        self.remove(replaced)
        self.add(by)
        self.render()
        machine = self.machines[rebooted]
        with self._lock:
            machine.reboot()
        wait_until(lambda: machine.established() == len(self.machines) - 1, f"the live sessions of {rebooted}")

    def start(self) -> None:
        """Start BIRD everywhere, and keep it in step with the datastore."""
        if self.release:
            for pool in pools():
                self.store.put(pool)
        self.render()
        if not self.release:
            self._confd.start()

    def render(self) -> None:
        with self._lock:
            snapshot = Snapshot.of(self.store)
            for machine in self.machines.values():
                machine.configure(snapshot)

    def missing_routes(self, family: int = 4) -> set[tuple[str, str]]:
        """Each node, with each other whose block it has no route to."""
        machines = [machine for machine in list(self.machines.values()) if family in machine.addresses]
        learnt = {machine.name: machine.learnt(family) | {machine.number} for machine in machines}
        return {(name, other.name) for name in learnt for other in machines if other.number not in learnt[name]}

    def wait_for_routes(self) -> None:
        wait_until(lambda: not self.missing_routes(4) | self.missing_routes(6), "every node to have every route")

    def boot(self, *names: str, ipv6: bool = False) -> Self:
        """Start a healthy cluster of these machines, with the objects that are stored already."""
        for name in names:
            self.add(name, ipv6=ipv6)
        self.store.install_calico(*([self.release.version] if self.release else []))
        self.start()
        self.wait_for_routes()
        return self

    def inventory(self, reflectors: dict[str, Json] | None = None, **variables: Any) -> Json:
        """Kubespray's groups and credentials. The first machine is the control plane."""
        hosts = {
            name: {
                **lay_out(self.store, machine.folder / "etc", name),
                "calico_bgp_check_socket_dir": str(machine.folder),
                **(reflectors or {}).get(name, {}),
            }
            for name, machine in self.machines.items()
        }
        first = next(iter(hosts))
        if self.kubernetes:
            Path(hosts[first]["kube_config_dir"]).mkdir(exist_ok=True)
            shutil.copy(self.kubernetes.kubeconfigs["admin"], Path(hosts[first]["kube_config_dir"], "admin.conf"))
        usual = {"ansible_connection": "local", "ansible_become": False, "calico_network_backend": "bird"}
        return {
            "k8s_cluster": {"hosts": hosts, "vars": {**usual, "calico_vxlan_mode": "Never", **variables}},
            "kube_control_plane": {"hosts": {first: {}}},
            "kube_node": {"hosts": {name: {} for name in hosts}},
            "calico_rr": {"hosts": {name: {} for name in reflectors or {}}},
        }

    def _follow(self) -> None:
        rendered = None
        while not self._closing.wait(_POLL_SECONDS):
            try:
                versions = self.store.versions()
                if versions != rendered:
                    self.render()
                    rendered = versions
            except (OSError, http.client.HTTPException):
                continue  # Like confd, it outlives an outage of the datastore.
