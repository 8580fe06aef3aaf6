from contextlib import ExitStack

import pytest

from lab.bgp import BgpCluster
from lab.bgp.programs import releases


def each_release():
    absent = pytest.param(None, id="absent", marks=pytest.mark.skip(reason="CALICO_CONFD is not set"))
    return [pytest.param(release, id=release.version) for release in releases()] or [absent]


@pytest.fixture(params=each_release())
def release(request):
    return request.param


@pytest.fixture
def real_cluster_on(release):
    """real_cluster_on(store) is an empty BgpCluster of Calico's own programs."""
    with ExitStack() as stack:
        yield lambda *stores: stack.enter_context(BgpCluster(*stores, release=release))
