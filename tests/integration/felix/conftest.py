import pytest

from lab.bgp.network import require_namespaces
from lab.tools import paths_from


@pytest.fixture
def felix():
    paths = paths_from("CALICO_FELIX")
    if not paths:
        pytest.skip("CALICO_FELIX is not set")
    require_namespaces()
    return paths[0]


@pytest.fixture
def stores(etcd, kube_with):
    # Another release's schemas would prune fields.
    return {store.type: store for store in (etcd, kube_with("minimal"))}
