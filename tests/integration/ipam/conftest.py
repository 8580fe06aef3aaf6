import pytest

from lab import crds, ipam_sample


@pytest.fixture
def sample(store):
    ipam_sample.fill(store)
    return store


@pytest.fixture(params=["etcd", "kube", "native"])
def every_form(request, kube_with):
    """The sample in etcd and in both of Kubernetes' API groups."""
    native = crds.MINIMAL_NATIVE if crds.default_set() == crds.MINIMAL else "v3.32.1-native-v3"
    store = kube_with(native) if request.param == "native" else request.getfixturevalue(request.param)
    ipam_sample.fill(store)
    return store
