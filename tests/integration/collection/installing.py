"""Installs the collection outside the checkout, and runs playbooks that can see nothing else."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab import run_playbook
from lab.kubespray_host import lay_out
from lab.tools import TOOLS, MissingToolError, find_tool, search_path

RELEASES = ["2.16", "2.18", "2.20"]
MAIN_ROLES = ["calico_datastore_wait", "calico_preflight", "calico_route_reflector"]
NO_CHECKOUT = dict.fromkeys(["ANSIBLE_ACTION_PLUGINS", "ANSIBLE_LIBRARY", "ANSIBLE_ROLES_PATH"], "/nonexistent")


def ansible_program(release, name="ansible-playbook"):
    if release == "2.18":
        return find_tool(name)
    program = TOOLS / f"ansible-{release}/bin/{name}"
    if not program.exists():
        raise MissingToolError(f"Ansible {release} is not installed: run scripts/setup")
    return str(program)


@dataclass(frozen=True)
class Collection:
    collections_path: Path

    @property
    def root(self):
        return self.collections_path / "ansible_collections/tortie/calico"

    @property
    def env(self):
        return {**NO_CHECKOUT, "ANSIBLE_COLLECTIONS_PATH": str(self.collections_path)}

    def play(self, plays, inventory=None, *, release="2.18", env=None, **options):
        return run_playbook(plays, inventory, program=ansible_program(release), env=self.env | (env or {}), **options)

    def tool(self, *command):
        env = {**self.env, "PATH": search_path(), "HOME": str(self.collections_path), "LC_ALL": "C.UTF-8"}
        done = subprocess.run(
            command, env=env, cwd=self.collections_path, input="", capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done


def install(source, folder, galaxy):
    folder.mkdir(exist_ok=True)
    collection = Collection(folder)
    collection.tool(galaxy, "collection", "install", "--no-deps", "-p", str(folder), str(source))
    return collection


def assert_main_job_runs(run, store, folder, prefix="tortie.calico."):
    """`run(plays, inventory)` must configure two reflectors, and then change nothing. Returns what it returned."""
    store.install_calico()
    hosts = {}
    for number, name in enumerate(["cp1", "rr1", "rr2"], 1):
        store.add_node(name, ipv4=f"192.0.2.{number}/24")
        hosts[name] = lay_out(store, folder / name, name)
    inventory = {
        "k8s_cluster": {
            "vars": {"calico_network_backend": "bird", "calico_vxlan_mode": "Never", "cluster_id": "1.0.0.1"},
            "children": {
                "kube_control_plane": {"hosts": {"cp1": hosts.pop("cp1")}},
                "calico_rr": {"hosts": hosts},
            },
        }
    }
    reflectors = {"hosts": "calico_rr", "gather_facts": False}
    plays = [
        {**reflectors, "roles": [prefix + role for role in MAIN_ROLES]},
        {**reflectors, "roles": [prefix + "calico_route_reflector"]},
    ]
    result = run(plays, inventory).ok()
    assert {host: counts["changed"] for host, counts in result.stats.items()} == {"rr1": 1, "rr2": 1}
    for name in hosts:
        node = store.get("Node", name)
        assert node["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
        assert node["metadata"]["labels"]["i-am-a-route-reflector"] == "true"
    return result
