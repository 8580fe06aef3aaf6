import re
import shutil

import pytest
import yaml

from lab import ROOT, closed_url, ipam_sample, resource, run_playbook
from lab.allocator import Allocator, allocated, assert_consistent, tunnel_notes
from lab.ipam_sample import BORROWED, W3_TUNNELS
from lab.kubespray_host import lay_out
from lab.override import STANDIN, assert_ran_in_order, run_kubespray
from lab.releases import Collection


@pytest.fixture
def inventory(etcd, tmp_path):
    ipam_sample.fill(etcd)
    hosts = {name: lay_out(etcd, tmp_path / name, name) for name in ("w1", "w2", "w3")}
    groups = {"kube_control_plane": {"hosts": {"w1": None}}, "kube_node": {"hosts": dict.fromkeys(hosts)}}
    return {"all": {"hosts": hosts, "children": groups, "vars": {"ansible_become": False}}}


def test_kubesprays_removal_cleans_up_and_only_warns_of_a_node_in_use(etcd, inventory):
    inventory["all"]["vars"]["kube_network_plugin"] = "calico"

    run = run_kubespray(STANDIN, "playbooks/remove_node.yml", inventory, extra_vars={"node": "w2,w3"}).ok(changed=True)

    assert_ran_in_order(run, "Stock deletion of the Kubernetes Node", "Take the node out of Calico")
    assert "w2 is not removed from Calico" in " ".join(run.output.split())
    assert allocated(etcd).keys() & {BORROWED, *W3_TUNNELS} == {BORROWED}


def test_the_removal_of_kubespray_as_a_collection_does_too(etcd, inventory, tmp_path):
    collection = Collection.lay_out(tmp_path)
    shutil.copytree(STANDIN, collection.collections_path / "ansible_collections/kubernetes_sigs/kubespray")

    run = run_playbook("tortie.calico.kubespray_remove_node", inventory, extra_vars={"node": "w3"}, env=collection.env)

    assert_ran_in_order(run.ok(), "Stock deletion of the Kubernetes Node", "Take the node out of Calico")
    assert allocated(etcd).keys() & {BORROWED, *W3_TUNNELS} == {BORROWED}


def test_an_unreachable_control_plane_does_not_fail_the_removal(inventory):
    port = closed_url().rpartition(":")[2]
    ssh = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": port}
    inventory["all"]["hosts"]["w1"] |= ssh

    run = run_kubespray(STANDIN, "playbooks/remove_node.yml", inventory, extra_vars={"node": "w3"}).ok(changed=False)

    assert "Warning: w3 is not removed from Calico" in run.output


def test_a_new_block_size_goes_through_a_temporary_pool(etcd, inventory):
    move = {"from": "default-pool", "cidr": "10.233.64.0/20", "block_size": 27, "temporary_cidr": "10.240.0.0/20"}

    def migrate(*args):
        variables = {f"calico_pool_migration_{name}": value for name, value in move.items()}
        run = run_playbook(ROOT / "playbooks/migrate_pool.yml", inventory, extra_vars=variables, args=args)
        return run.ok(changed=True).find("Create the new pool")[0].result

    def empty_the_pool():
        addresses = [address for address in allocated(etcd) if "." in address]
        etcd.run("calico_ipam_release", addresses=addresses, force=True).ok(changed=True)

    before = etcd.versions()
    foretold = migrate("--check")
    assert etcd.versions() == before

    first = migrate()
    assert first["remaining"] == foretold["remaining"]
    assert [each["pod"] for each in first["remaining"] if each["pod"]] == ["web", "lost", "borrower"]
    assert first["inventory_changes"] == {"calico_pool_cidr": "10.233.64.0/20", "calico_pool_blocksize": 27}
    assert "outside the cluster's pod range" in " ".join(first["warnings"])
    assert etcd.get("IPPool", "default-pool")["spec"]["disabled"]

    empty_the_pool()
    Allocator(etcd).allocate_in("10.240.0.0/27", "tunnel", tunnel_notes("w1"))
    assert [each["address"] for each in migrate()["remaining"]] == ["10.240.0.0"]

    empty_the_pool()
    assert migrate()["complete"]
    assert etcd.names("IPPool") == ["default-pool", "default-pool-ipv6"]
    spec = etcd.get("IPPool", "default-pool")["spec"]
    assert (spec["blockSize"], spec["vxlanMode"], spec["natOutgoing"], spec.get("disabled")) == (
        27,
        "Always",
        True,
        None,
    )
    assert_consistent(etcd)


def test_a_pool_that_is_empty_is_left_in_one_run(etcd, inventory):
    etcd.put(resource("IPPool", "unused", {"cidr": "10.233.80.0/24", "vxlanMode": "Always"}))
    move = {"from": "unused", "cidr": "10.233.80.0/23", "temporary_cidr": "10.233.90.0/24"}
    variables = {f"calico_pool_migration_{name}": value for name, value in move.items()}

    run_playbook(ROOT / "playbooks/migrate_pool.yml", inventory, extra_vars=variables).ok(changed=True)

    assert etcd.names("IPPool") == ["default-pool", "default-pool-ipv6", "unused"]
    assert etcd.get("IPPool", "unused")["spec"]["cidr"] == "10.233.80.0/23"


def test_the_playbooks_of_the_page_run(etcd, inventory):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ipam.md").read_text(), re.S)
    plays = yaml.safe_load("".join(blocks).replace("tortie.calico.", ""))
    etcd.add_node("w2-old", ipv4="192.0.2.9/24")

    run_playbook(plays, inventory, env=etcd.calicoctl_env).ok(changed=True)

    assert etcd.names("Node") == ["w1", "w2"]
    assert allocated(etcd).keys() & {BORROWED, *W3_TUNNELS} == {BORROWED}
