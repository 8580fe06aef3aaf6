"""Which executable the plugin picks or builds. The executables here are stand-ins that say who they are."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lab import ROOT, run_playbook
from lab.tools import find_tool

HERE = os.uname().machine
OTHER = {"x86_64": "aarch64", "aarch64": "x86_64"}[HERE]
PROTOCOLS = {"cached": {}, "plain": {"tortie_cache": False}}
MINIATURE_PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(tortie LANGUAGES CXX)
include(cmake/dependencies.cmake)
add_executable(tortie main.cpp)
target_link_libraries(tortie PRIVATE tortie_dependencies)
set_target_properties(tortie PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TORTIE_OUTPUT_DIR}")
file(APPEND "${PROJECT_SOURCE_DIR}/builds" "one\\n")
"""
MINIATURE_MAIN = r"""
#include <curl/curl.h>
#include <stdio.h>
int main() { printf("{\"changed\": false, \"who\": \"%s\"}\n", curl_version()); }
"""


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


class Tree:
    def __init__(self, root):
        self.root = root
        shutil.copytree(ROOT / "plugins/action", root / "plugins/action", symlinks=True)
        (root / "library").mkdir()

    def executable(self, name, days_old=0, who=None):
        path = self.root / "library" / name
        script(path, f"""echo '{{"changed": false, "who": "{who or name}"}}'""")
        os.utime(path, (0, path.stat().st_mtime - days_old * 86400))

    def add_sources(self):
        for folder in ("cmake", "scripts"):
            shutil.copytree(ROOT / folder, self.root / folder)
        (self.root / "CMakeLists.txt").write_text(MINIATURE_PROJECT)
        (self.root / "main.cpp").write_text(MINIATURE_MAIN)

    def path_without(self, *programs):
        folder = self.root / "bin"
        folder.mkdir()
        for program in Path("/usr/bin").iterdir():
            if program.name not in programs:
                (folder / program.name).symlink_to(program)
        return {"PATH": str(folder)}

    def posing_as(self, system):
        folder = self.root / system.replace(" ", "-")
        script(folder / "uname", f"echo {system}")
        return {"ansible_shell_executable": str(script(folder / "sh", f'PATH={folder}:$PATH exec /bin/sh "$@"'))}

    def run(self, hosts, *tasks, env=None):
        """Returns each host's result, and the output on one line."""
        probe = {"name": "probe", "calico_host_info": {}, "ignore_errors": True, "register": "probe"}
        plays = [{"hosts": "all", "gather_facts": False, "tasks": [probe, *tasks]}]
        env = {"ANSIBLE_ACTION_PLUGINS": str(self.root / "plugins/action"), **(env or {})}
        self.result = run_playbook(plays, {"all": {"hosts": hosts}}, env=env).ok()
        return {task.host: task.result for task in self.result.find("probe")}, " ".join(self.result.output.split())


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


def by_protocol(**hosts):
    return {f"{name}-{protocol}": host | extra for name, host in hosts.items() for protocol, extra in PROTOCOLS.items()}


def test_each_node_gets_its_architectures_executable_or_advice(tree):
    tree.executable(f"tortie-{HERE}")
    tree.executable(f"tortie-{OTHER}")
    tree.executable("tortie", days_old=1)
    systems = {"other": f"Linux {OTHER}", "ibm": "Linux s390x", "bsd": f"FreeBSD {HERE}"}
    hosts = by_protocol(here={}, **{name: tree.posing_as(system) for name, system in systems.items()})
    results, output = tree.run(hosts | {"typo": {"tortie_cache": "cache"}})
    for protocol in PROTOCOLS:
        assert results[f"here-{protocol}"]["who"] == f"tortie-{HERE}"
        assert results[f"other-{protocol}"]["who"] == f"tortie-{OTHER}"
        for name in ("ibm", "bsd"):
            assert results[f"{name}-{protocol}"]["error_kind"] == "unsupported"
            assert systems[name] in results[f"{name}-{protocol}"]["msg"]
            assert "delegate_to" in results[f"{name}-{protocol}"]["msg"]
    assert results["typo"]["error_kind"] == "invalid_argument"
    assert "older" not in output


def test_a_stale_packaged_executable_never_wins_silently(tree):
    tree.executable(f"tortie-{HERE}", days_old=1)
    tree.executable(f"tortie-{OTHER}", days_old=1)
    tree.executable("tortie")
    results, output = tree.run(by_protocol(here={}, other=tree.posing_as(f"Linux {OTHER}")))
    for protocol in PROTOCOLS:
        assert results[f"here-{protocol}"]["who"] == "tortie"
        assert results[f"other-{protocol}"]["who"] == f"tortie-{OTHER}"
    assert f"tortie-{OTHER}isolderthan" in output.replace(" ", "")


def test_a_rebuild_during_a_run_is_picked_up(tree):
    tree.executable("tortie", who="first")
    rebuild = {"ansible.builtin.raw": f"sed -i s/first/later/ {tree.root}/library/tortie"}
    tree.run({"node": {}}, rebuild, {"name": "again", "calico_host_info": {}})
    assert tree.result.find("again")[0].result["who"] == "later"


def test_a_node_that_lacks_a_shared_library_is_told_the_packages(tree):
    gone, compiler = tree.root / "libgone.so", [find_tool("gcc"), "-xc", "-"]
    subprocess.run([*compiler, "-shared", "-o", gone], input=b"int f(void) { return 0; }", check=True)
    link = ["-o", tree.root / "library/tortie", f"-L{tree.root}", "-lgone"]
    subprocess.run([*compiler, *link], input=b"int f(void); int main(void) { return f(); }", check=True)
    for result in tree.run(by_protocol(node={}))[0].values():
        assert result["error_kind"] == "unsupported"
        assert all(word in result["msg"] for word in ("libgone.so", "libcurl4", "tarball"))


def test_a_missing_compiler_is_named_with_its_package(tree):
    tree.add_sources()
    hosts = by_protocol(here={}, other=tree.posing_as(f"Linux {OTHER}"))
    results, _ = tree.run(hosts, env=tree.path_without("g++", f"{OTHER}-linux-gnu-g++"))
    for host, result in results.items():
        package = "g++" if host.startswith("here") else f"g++-{OTHER.replace('_', '-')}-linux-gnu"
        assert result["error_kind"] == "config"
        assert f"install the package {package}." in result["msg"]
        assert "tarball" in result["msg"]


def test_without_the_static_libraries_many_forks_wait_for_one_dynamic_build(tree):
    tree.add_sources()
    results, output = tree.run(by_protocol(a={}, b={}), env=tree.path_without("apt-get"))
    assert [result["who"].split("/")[0] for result in results.values()] == ["libcurl"] * 4
    assert (tree.root / "builds").read_text() == "one\n"
    assert "Tortie was installed from source" in output


def test_an_install_without_executable_or_sources_asks_for_the_tarball(tree):
    assert "tarball" in tree.run({"node": {}})[0]["node"]["msg"]
