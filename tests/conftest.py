"""Fixtures for every test. Each xdist worker shares its servers between tests, and empties them before each."""

import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from lab import SHARED, Lab, UnavailableError, crds, operations
from lab.calicoctl import Calicoctl
from lab.front import Front
from lab.tools import MissingToolError, paths_from


def pytest_configure():
    if Path("/etc/calico/calicoctl.cfg").exists():
        raise pytest.UsageError("/etc/calico/calicoctl.cfg would lead some tests to the real cluster that it names")


def skip_when_unavailable():
    try:
        return (yield)
    except UnavailableError as error:
        if isinstance(error, MissingToolError) and os.environ.get("CI") == "true":
            raise
        reason = str(error)
    pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from skip_when_unavailable())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from skip_when_unavailable())


def emptied(store):
    store.server.start()  # in case a test stopped it
    store.reset()
    return store


@pytest.fixture(scope="session")
def session_lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def pki(session_lab):
    return session_lab.pki


@pytest.fixture
def own_lab(tmp_path, pki):
    """Starts servers for this test alone: own_lab.etcd(members=3), own_lab.kubernetes(flags=[...])."""
    with Lab(tmp_path / "lab", pki) as lab:
        yield lab


@pytest.fixture(scope="session")
def shared_etcd(session_lab):
    return session_lab.etcd()


@pytest.fixture(scope="session")
def shared_kubernetes(session_lab):
    return cache(session_lab.kubernetes)


@pytest.fixture(scope="module")
def kube_with(shared_kubernetes, tmp_path_factory, pki):
    """kube_with(CRDS) is an empty Kubernetes store with that set of CRDs. Rarer sets stop with the test file."""
    lasting = (crds.default_set(), crds.MINIMAL_NATIVE, crds.NONE)
    with Lab(tmp_path_factory.mktemp("lab"), pki) as lab:
        passing = cache(lab.kubernetes)
        yield lambda name: emptied((shared_kubernetes if name in lasting else passing)(name))


@pytest.fixture
def etcd(shared_etcd):
    return emptied(shared_etcd)


@pytest.fixture
def kube(kube_with):
    return kube_with(crds.default_set())


@pytest.fixture(params=["etcd", "kube"])
def store(request):
    """Runs the test on both datastores."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def seeded(store):
    """Both datastores, holding what lab.operations needs."""
    operations.seed(store)
    return store


@pytest.fixture
def front_for():
    """front_for(store, ...) starts a lab.front.Front for this test."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Front(*arguments, **options))


@pytest.fixture
def front(front_for, seeded):
    return front_for(seeded)


def each_path_in(variable):
    absent = pytest.param(None, id="absent", marks=pytest.mark.skip(reason=f"{variable} is not set"))
    return [pytest.param(path, id=path.name) for path in paths_from(variable)] or [absent]


@pytest.fixture(scope="session", params=each_path_in("CALICOCTL"))
def calicoctl(request):
    return Calicoctl(request.param)


@pytest.fixture(scope="session", params=each_path_in("KUBESPRAY_DIR"))
def kubespray_dir(request):
    return request.param


@pytest.fixture(scope="session")
def shared_dir():
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is not there")
    return SHARED
