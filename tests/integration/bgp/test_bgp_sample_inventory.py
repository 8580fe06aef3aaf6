"""The three roles on an inventory like Kubespray's sample: its settings are in a group that it doesn't have."""

from pathlib import Path

import pytest

from lab import ROOT, run_playbook, unreachable_host
from lab.inventories import stored_mesh
from lab.sample import sample_inventory, save

HOSTS = ("cp", "rr1", "w1")


class Sample:
    """A host's Node is named after it, with "n-" in front. The etcd host and the bastion can't be reached."""

    def __init__(self, cluster, folder):
        self.cluster = cluster.boot(*(f"n-{host}" for host in HOSTS))
        groups = {"kube_control_plane": ["cp"], "kube_node": ["w1"], "calico_rr": ["rr1"]}
        groups |= {"etcd": ["etcd1"], "bastion": ["bastion"]}
        hosts = {"cp": {}, "w1": {}, "rr1": {"cluster_id": "1.0.0.1"}}
        hosts |= {"etcd1": unreachable_host(), "bastion": unreachable_host()}
        self.inventory = sample_inventory(folder / "sample", groups, hosts, {})

    def run(self, playbook, *args, **variables):
        usual = {
            "calico_network_backend": "bird",
            "calico_vxlan_mode": "Never",
            "calico_connection": self.cluster.store.connection,
            "kube_override_hostname": "n-{{ inventory_hostname }}",
            "calico_bgp_check_socket_dir": f"{self.cluster.folder}/{{{{ kube_override_hostname }}}}",
        }
        save(self.inventory.with_name("group_vars") / "k8s_cluster/ours.yml", usual | variables)
        return run_playbook(playbook, self.inventory, args=args)


@pytest.fixture
def sample(cluster, tmp_path):
    return Sample(cluster, tmp_path)


def play(hosts, role):
    return [{"hosts": hosts, "gather_facts": False, "roles": [role]}]


def looks(run):
    return {task.host: task for task in run.find("BIRD's sessions") if task.status != "skipped"}


def node_lists(front):
    return [request for request in front.requests if request.path.startswith("/api/v1/nodes")]


def test_the_gate(sample):
    seen = looks(sample.run(play("all", "calico_bgp_check"), calico_bgp_check_max_listed=1).ok(changed=False))
    assert {host: look.result["node"] for host, look in seen.items()} == {host: f"n-{host}" for host in HOSTS}
    assert (len(seen["w1"].result["sessions"]), seen["w1"].result["summary"]["established"]) == (1, 2)

    sample.cluster.remove("n-rr1")
    strict = {"calico_bgp_check_wait_for": "all", "calico_bgp_check_timeout": 1}
    (failure,) = sample.run(play("all", "calico_bgp_check"), "--limit=w1", **strict).find(status="failed")
    assert "BGP was not ready on n-w1" in failure.result["msg"]
    run = sample.run(play("all", "calico_bgp_check"), "--limit=w1", calico_bgp_check_ignore_peers="n-rr1", **strict)
    assert list(looks(run.ok())) == ["w1"]


@pytest.mark.parametrize(
    ("hosts", "args", "asked"), [("all", [], HOSTS), ("all", ["--limit=w1"], ["w1"]), ("localhost", [], [])]
)
def test_the_doctor(sample, tmp_path, hosts, args, asked):
    settings = {"calico_doctor_markdown": str(tmp_path / "report.md"), "calico_doctor_fail_on": "warning"}
    run = sample.run(play(hosts, "calico_doctor"), *args, calico_pool_name="ours", **settings)

    assert [task.name.rpartition(" : ")[2] for task in run.find(status="failed")] == ["Fail on what was found"]
    report = Path(settings["calico_doctor_markdown"]).read_text()
    assert "Errors: 0." in report
    assert "IPPool ours does not exist" in report
    assert "Nodes with BGP: 3 of 3" in report
    assert [host for host in HOSTS if f"- {host}: 2 of 2 sessions" in report] == list(asked)


def test_the_migrations(sample):
    there = ROOT / "playbooks/migrate_to_route_reflectors.yml"
    (refusal,) = sample.run(there, "--limit=cp,rr1").find(status="failed")
    assert "leaves out w1." in refusal.result["msg"]
    (refusal,) = sample.run(play("localhost", {"role": "calico_migration", "calico_migration_to": "mesh"})).find(
        status="failed"
    )
    assert "leaves out cp, w1, rr1." in refusal.result["msg"]

    run = sample.run(there, "--limit=cp,rr1", calico_migration_ignore_peers=["n-w1"], calico_migration_pause=0)

    assert not run.ok(changed=True).find("Let the routes spread", status="ok")
    assert sample.cluster.store.get("Node", "n-rr1")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
    assert stored_mesh(sample.cluster.store) is False


def test_a_control_plane_host_that_is_named_there_reads(sample):
    run = sample.run(play("w1", "calico_bgp_check"), calico_common_control_plane_host="rr1").ok()

    assert [task.result.get("instead") for task in run.find("Work out the expected sessions")] == ["rr1", None]
    assert looks(run)["w1"].result["node"] == "n-w1"


@pytest.mark.parametrize("role", ["calico_bgp_check", "calico_doctor"])
def test_the_nodes_are_listed_once_for_all_hosts(cluster_on, kube, front_for, role):
    front = front_for(kube)
    inventory = cluster_on(kube).boot("cp", "w1", "w2").inventory(calico_connection=front.connection)

    assert len(looks(run_playbook(play("all", role), inventory).ok())) == 3
    assert len(node_lists(front)) == 1
