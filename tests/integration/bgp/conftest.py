from contextlib import ExitStack

import pytest

from lab.bgp import BgpCluster


@pytest.fixture
def cluster_on():
    """cluster_on(store) is an empty BgpCluster. The test is skipped where namespaces aren't allowed."""
    with ExitStack() as stack:
        yield lambda *stores: stack.enter_context(BgpCluster(*stores))


@pytest.fixture
def cluster(cluster_on, etcd):
    return cluster_on(etcd)
