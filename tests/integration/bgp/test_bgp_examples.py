"""The documented examples that need BIRD, run from the collection on the oldest and the newest ansible-core."""

import re
import shlex

import pytest
import yaml

from lab import ROOT
from lab.bgp.designs import node
from lab.inventories import stored_mesh
from lab.releases import NEWEST, OLDEST, Collection

PAGE = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("doctor", "bgp", "migrations"))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def role_example(name):
    specs = yaml.safe_load((ROOT / f"roles/{name}/meta/argument_specs.yml").read_text())
    return yaml.safe_load(specs["argument_specs"]["main"]["examples"])


@pytest.fixture
def from_collection(tmp_path):
    """from_collection(release, playbook, ...) is run_playbook with nothing of the checkout on Ansible's paths."""
    collection = Collection.lay_out(tmp_path)

    def run(release, *arguments, **options):
        result = collection.play(*arguments, release=release, **options).ok()
        assert release == OLDEST or "DEPRECATION" not in result.output, "2.16 warns of its own argument validation"
        return result

    return run


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_the_commands_of_the_page(cluster, from_collection, release, tmp_path):
    inventory = cluster.boot("cp", "rr1").inventory({"rr1": {"cluster_id": "1.0.0.1"}}, calico_migration_pause=0)
    meshes = []
    for line in "".join(blocks("sh")).replace("report.md", str(tmp_path / "report.md")).splitlines():
        _, _, _, playbook, *args = shlex.split(line)
        run = from_collection(release, playbook, inventory, args=args)
        meshes.append(stored_mesh(cluster.store))

    assert meshes == [None, None, False, True]
    assert "calico_rr still has hosts" in " ".join(run.output.split())
    assert "rr1: 1 of 1 sessions are established" in (tmp_path / "report.md").read_text()
    assert cluster.store.names("BGPPeer") == []


def test_the_plays_of_the_page_the_module_and_the_roles(cluster, from_collection):
    inventory = cluster.boot("cp", "rr1").inventory()
    cluster.store.put(node("w2-old", 9))
    sockets = {
        "module_defaults": {"tortie.calico.calico_bgp_info": {"socket_dir": "{{ calico_bgp_check_socket_dir }}"}}
    }
    module = {
        "hosts": "rr1",
        "gather_facts": False,
        "tasks": yaml.safe_load((ROOT / "docs/examples/calico_bgp_info.yml").read_text()),
    }
    plays = [play | sockets for block in blocks("yaml")[1:] for play in yaml.safe_load(block)] + [module | sockets]
    plays += [play for role in ("calico_bgp_check", "calico_migration", "calico_doctor") for play in role_example(role)]

    run = from_collection(NEWEST, plays, inventory, env=cluster.store.calicoctl_env)

    assert run.changed == 1
    assert "bgp" not in cluster.store.get("Node", "w2-old")["spec"]
    assert set(run.find("Show the findings")[0].result["msg"]) == {"isolated_node"}
    assert run.find("Wait up to two minutes")[0].result["node"] == "rr1"
    assert {task.result["node"] for task in run.find("Compare BIRD's sessions with them")} == {"cp", "rr1"}
    assert run.find("Show the plan")[0].result["msg"] == "Nothing is left to do."
    assert "Errors: 0." in run.find("Print the report")[0].result["verdict"]
