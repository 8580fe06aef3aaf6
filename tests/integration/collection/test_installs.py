"""Each way to install, on each release of Ansible."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
import yaml
from installing import assert_main_job_runs

from lab import LIBRARY, ROOT, run_playbook
from lab.releases import NO_CHECKOUT, RELEASES, Collection, ansible_program
from lab.tools import TOOLS


@pytest.mark.parametrize(("release", "datastore"), list(zip(RELEASES, ["etcd", "kube", "kube"], strict=True)))
def test_the_tarball_runs_the_main_job(release, datastore, tarball, tmp_path, request):
    collection = Collection.install(tarball, tmp_path / "collections", release)
    result = assert_main_job_runs(
        partial(collection.play, release=release), request.getfixturevalue(datastore), tmp_path
    )
    # On Kubernetes a reflector has only a worker's rights.
    expected = {"This cluster is live", *(["Not checked for harm"] if datastore == "kube" else [])}
    assert set(re.findall(r"\[WARNING\]: (\S+ \S+ \S+ \w+)", result.output)) == expected
    # ansible-core 2.16 warns about the task that it writes itself to check a role's arguments.
    assert not re.search(r"\[DEPRECATION WARNING\](?!: Using a mapping for `action`)", result.output)


def test_the_roles_of_the_tarball_work_from_the_roles_path_without_pipelining(installed, etcd, tmp_path):
    env = {**NO_CHECKOUT, "ANSIBLE_ROLES_PATH": str(installed.root / "kubespray"), "ANSIBLE_PIPELINING": "0"}
    assert_main_job_runs(partial(run_playbook, env=env), etcd, tmp_path, prefix="")


def test_the_tarball_holds_all_that_runs_and_no_broken_link(installed):
    for folder in ("roles", "playbooks", "kubespray", "plugins"):
        tracked = subprocess.check_output(["git", "-C", ROOT, "ls-files", folder], text=True).splitlines()
        assert tracked
        assert [name for name in tracked if not (installed.root / name).exists()] == []
    for source in ROOT.glob("module_src/modules/calico_*.cpp"):
        assert os.access(installed.root / "library" / source.stem, os.X_OK)


def test_the_version_is_the_same_everywhere(installed, tarball):
    version = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    assert Path(tarball).name == f"tortie-calico-{version}.tar.gz"
    assert version in subprocess.check_output([LIBRARY / "tortie", "--version"], text=True).split()
    assert f"## {version}\n" in (installed.root / "CHANGELOG.md").read_text()


def repository_of_the_working_tree(folder):
    listed = ["git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listed, text=True).split("\0")):
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name, follow_symlinks=False)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run([*git, *words], check=True)
    return f"git+file://{folder}"


@pytest.mark.usefixtures("tarball")  # which fills the compiler's cache
def test_a_git_install_builds_a_static_executable_once_and_runs_the_main_job(etcd, tmp_path):
    source = repository_of_the_working_tree(tmp_path / "repository")
    collection = Collection.install(source, tmp_path / "collections")
    assert not list(collection.root.glob("library/tortie*"))
    env = {"TORTIE_TOOLS": str(TOOLS)}
    if shutil.which("ccache"):
        env["CCACHE_DIR"] = subprocess.check_output(["ccache", "--get-config", "cache_dir"], text=True).strip()

    result = assert_main_job_runs(partial(collection.play, env=env), etcd, tmp_path)

    assert " ".join(result.output.split()).count("Tortie was installed from source. Building") == 1
    (executable,) = collection.root.glob("library/tortie*")
    assert "NEEDED" not in subprocess.check_output(["readelf", "--dynamic", executable], text=True)


def test_the_plain_modules_run_on_ansible_2_9(installed, etcd):
    etcd.install_calico("v3.31.5")
    etcd.add_node("rr1")
    node = {"calico_node": {**etcd.connection, "name": "rr1", "as_number": "{{ 65001 | int }}"}}
    peer = {"kind": "BGPPeer", "metadata": {"name": "tor"}, "spec": {"peerIP": "192.0.2.1", "asNumber": 65000}}
    steps = [
        ({"calico_wait_for_datastore": etcd.connection}, "done.endpoints[0].ready"),
        ({"calico_version_check": {**etcd.connection, "minimum": "3.27.0"}}, "done.version == 'v3.31.5'"),
        ({**node, "check_mode": True, "diff": True}, "done is changed"),
        (node, "done is changed"),
        (node, "done is not changed"),
        ({"calico_resource": {**etcd.connection, "definition": peer}}, "done.outcomes[0].action == 'created'"),
        ({"calico_resource_info": {**etcd.connection, "kind": "bgpp"}}, "done.resources | length == 1"),
        ({"calico_topology_info": {**etcd.connection, "nodes": ["rr1"]}}, "done.sessions | length == 1"),
        ({"calico_node": {"nme": "rr1"}, "ignore_errors": True}, "done.error_kind == 'invalid_argument'"),
    ]
    tasks = [task for step, check in steps for task in ({**step, "register": "done"}, {"assert": {"that": check}})]
    # The lab's callback needs a newer Python than this Ansible has.
    env = {
        **NO_CHECKOUT,
        "ANSIBLE_LIBRARY": str(installed.root / "library"),
        "ANSIBLE_CALLBACK_PLUGINS": "/nonexistent",
    }
    plays = [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]
    run_playbook(plays, program=ansible_program("2.9"), env=env).ok()
    assert etcd.get("Node", "rr1")["spec"]["bgp"]["asNumber"] == 65001
