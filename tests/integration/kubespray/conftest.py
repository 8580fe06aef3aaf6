import shutil

import pytest

from lab import resource
from lab.inventories import cluster_of
from lab.override import STANDIN
from lab.real_kubespray import program_for

DEPENDENCIES = """
dependencies:
  - {role: network_plugin/calico, when: "kube_network_plugin == 'calico'", tags: calico}
  - {role: network_plugin/flannel, when: "kube_network_plugin == 'flannel'", tags: flannel}
"""


@pytest.fixture
def tree(tmp_path):
    """A copy, which includes the plugin's role as Kubespray does from v2.31."""
    return shutil.copytree(STANDIN, tmp_path / "kubespray")


@pytest.fixture
def older_tree(tree):
    """Up to v2.30, the plugins' roles are dependencies."""
    plugin = tree / "roles/network_plugin"
    shutil.rmtree(plugin / "tasks")
    (plugin / "meta").mkdir()
    (plugin / "meta/main.yml").write_text(DEPENDENCIES)
    return tree


@pytest.fixture(params=["tree", "older_tree"])
def either_tree(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cluster(tmp_path):
    def make(letter, store, mesh=None, calico_installed=True, **variables):
        inventory = cluster_of(letter, store, tmp_path, calico_installed=calico_installed)
        inventory["all"]["vars"] |= {"standin_connection": store.connection, **variables}
        if mesh is not None:
            store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh}))
        return inventory

    return make


@pytest.fixture(scope="session")
def program(kubespray_dir):
    return program_for(kubespray_dir)
