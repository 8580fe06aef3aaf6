import pytest

from lab import run_playbook
from lab.kubespray_host import empty_host, lay_out


class Cluster:
    """A Kubespray inventory whose hosts are folders. Tests edit `hosts`, `groups` and `vars` before they run a role."""

    def __init__(self, store, folder):
        self.store, self.folder = store, folder
        self.groups = {"kube_control_plane": ["cp1"], "kube_node": ["w1"], "calico_rr": ["rr1", "rr2"]}
        self.vars = {"cluster_id": "1.0.0.1", "calico_network_backend": "bird"}
        self.hosts = {}
        for host in ("cp1", "w1", "rr1", "rr2"):
            self.add_host(host)

    def add_host(self, host, *, calico_installed=True):
        root = self.folder / host / str(len(list(self.folder.glob(f"{host}/*"))))
        self.hosts[host] = lay_out(self.store, root, host, calico_installed=calico_installed)
        return root

    def wipe(self, *hosts):
        """Make these hosts new machines."""
        for host in hosts or self.hosts:
            self.hosts[host] |= empty_host(self.folder / "new" / host)

    def plays(self, plays, *args, **options):
        children = {name: {"hosts": dict.fromkeys(hosts)} for name, hosts in self.groups.items()}
        inventory = {"all": {"hosts": self.hosts, "vars": self.vars, "children": children}}
        return run_playbook([{"gather_facts": False, **play} for play in plays], inventory, args=args, **options)

    def run(self, role, hosts="all", *args, **variables):
        return self.plays([{"hosts": hosts, "roles": [role], "vars": variables}], *args)

    def each(self, role, cases, hosts="all"):
        """Run the role with each case's variables, in one process. Returns the last module result of each."""
        plays = [{"hosts": hosts, "tasks": attempt(role, case, variables)} for case, variables in cases.items()]
        run = self.plays(plays).ok()
        outcomes, last = {}, None
        for task in run.tasks:
            if task.name.startswith("End of "):
                outcomes.setdefault(task.name.removeprefix("End of "), last)
            elif task.action.startswith("calico_") and task.status != "skipped":
                last = task.result
        return outcomes


def attempt(role, case, variables):
    return [
        {"block": [{"include_role": {"name": role}, "vars": variables}], "rescue": [{"debug": {"msg": "failed"}}]},
        {"name": f"End of {case}", "debug": {"msg": ""}},
    ]


@pytest.fixture
def cluster(store, tmp_path):
    return Cluster(store, tmp_path)


@pytest.fixture
def etcd_cluster(etcd, tmp_path):
    return Cluster(etcd, tmp_path)


@pytest.fixture
def kube_cluster(kube, tmp_path):
    return Cluster(kube, tmp_path)


@pytest.fixture
def cluster_without_crds(kube_with, tmp_path):
    return Cluster(kube_with("none"), tmp_path)
