"""calico_version_check."""

import pytest

from lab import closed_url, crds, resource, run_module


def check(store, **options):
    return store.run("calico_version_check", **options)


def test_it_reports_what_the_cluster_says(store):
    store.install_calico("v3.30.2", clusterType="k8s,bgp", datastoreReady=False)
    result = check(store).ok(changed=False)
    assert (result["installed"], result["version"], result["datastore_ready"]) == (True, "v3.30.2", False)
    assert result["cluster_type"] in ("k8s,bgp", ["k8s", "bgp"])


@pytest.mark.parametrize(
    ("version", "bounds", "accepted"),
    [
        ("v3.27.0", {"minimum": "3.27.0"}, True),
        ("3.27.0", {"minimum": "v3.27.0"}, True),
        ("v3.26.9", {"minimum": "v3.27.0"}, False),
        ("v3.9.0", {"minimum": "v3.27.0"}, False),
        ("v3.100.0", {"minimum": "v3.27.0"}, True),
        ("v3.27.5", {"minimum": "3.27"}, True),
        ("v3.33.0-0.dev-12-gabcdef-dirty", {"minimum": "v3.33.0"}, True),
        ("v3.33.0-0.dev", {"below": "v3.33.0"}, False),
        ("v3.32.1", {"minimum": "3.27.0", "below": "3.33.0"}, True),
        ("v3.33.0", {"minimum": "3.27.0", "below": "3.33.0"}, False),
    ],
)
def test_versions_compare_as_calico_compares_them(store, version, bounds, accepted):
    store.install_calico(version)
    result = check(store, **bounds)
    if accepted:
        result.ok(changed=False)
    else:
        result.failure("version", version.lstrip("v").split("-")[0], list(bounds.values())[-1].lstrip("v"))
    assert (result["installed"], result["version"]) == (True, version)


def test_a_version_that_is_a_bare_hash_is_not_called_too_old(store):
    store.install_calico("9f2c1ab")
    assert check(store).ok()["version"] == "9f2c1ab"
    assert "older" not in check(store, minimum="3.27.0").failure("version", "9f2c1ab")["msg"]


def assert_not_installed(store):
    assert check(store, minimum="3.27.0").ok(changed=False)["installed"] is False
    result = check(store, minimum="3.27.0", allow_absent=False).failure(("not_found", "version"))
    assert result["installed"] is False


def test_no_crds_is_not_installed(kube_with):
    assert_not_installed(kube_with(crds.NONE))


def test_no_cluster_information_is_not_installed(store):
    assert_not_installed(store)


@pytest.mark.parametrize("spec", [{}, {"calicoVersion": ""}])
def test_cluster_information_without_a_version_is_not_installed(store, spec):
    store.put(resource("ClusterInformation", "default", {"clusterType": "typha", **spec}))
    assert_not_installed(store)


def test_unreachable_is_a_failure(store):
    url = closed_url()
    result = run_module("calico_version_check", timeout=1, **store.connection_via(url)).failure("connect", url)
    assert result.get("installed") is None


def test_forbidden_is_a_failure(kube):
    result = check(kube, **kube.connection_as("nobody")).failure("forbidden", "nobody", "clusterinformations")
    assert result.get("installed") is None


@pytest.mark.parametrize("bounds", [{"minimum": 3.30}, {"below": "latest"}, {"minimum": "3.30", "below": "3.28"}])
def test_bad_bounds_are_refused(etcd, bounds):
    check(etcd, **bounds).failure("invalid_argument", *bounds)
