import pytest

from lab import closed_url, resource

ROLE = "calico_preflight"
POOL = {"cidr": "10.233.64.0/18", "blockSize": 26, "ipipMode": "Never", "vxlanMode": "Always"}
POOL_V6 = {"cidr": "fd85:ee78:d8a6:8607::1:0/112", "blockSize": 122, "vxlanMode": "Always"}


@pytest.fixture(autouse=True)
def _without_reflectors(request):
    for name in {"cluster", "etcd_cluster", "cluster_without_crds"} & set(request.fixturenames):
        request.getfixturevalue(name).groups["calico_rr"] = []


def install(store, version="v3.31.5", pool=POOL, pool_v6=POOL_V6):
    store.install_calico(version)
    store.put(resource("IPPool", "default-pool", pool))
    store.put(resource("IPPool", "default-pool-ipv6", pool_v6))


def report(run):
    [task] = run.find("Check the inventory and the cluster")[-1:]
    return task.result


def warnings(run):
    """Ansible wraps them, and newer releases take them out of the result."""
    return " ".join(run.output.split()).split("[WARNING]: ")[1:]


def assert_each_once(lines, *expected):
    assert len(lines) == len(expected), lines
    for words in expected:
        assert sum(all(word in line for word in words) for line in lines) == 1, (words, lines)


def test_a_matching_cluster_passes_however_the_values_are_spelt(cluster):
    install(cluster.store)
    before = cluster.store.versions()
    run = cluster.run(ROLE, "all", "--check", "--diff", enable_dual_stack_networks="true", calico_pool_blocksize="26")
    assert warnings(run.ok(changed=False)) == []
    assert report(run)["version"] == "v3.31.5"
    assert cluster.store.versions() == before


def test_every_problem_is_reported_at_once_with_both_values_and_the_variable(cluster):
    install(
        cluster.store,
        "v3.20.0",
        pool={"cidr": "10.0.0.0/16", "blockSize": 24, "ipipMode": "Always"},
        pool_v6={"cidr": "fd00::/64", "blockSize": 120, "vxlanMode": "Always"},
    )
    run = cluster.run(ROLE, ipv6_stack=True, ipip=True)
    assert_each_once(
        report(run)["problems"],
        ["ipip is no longer read"],
        ["3.20.0", "3.27.0", "calico_min_version_required"],
        ["10.0.0.0/16", "10.233.64.0/18", "calico_pool_cidr "],
        ["24", "26", "calico_pool_blocksize to 24"],
        ["ipipMode is Always", "Never", "calico_ipip_mode to Always"],
        ["vxlanMode is Never", "Always", "calico_vxlan_mode to Never"],
        ["fd00::/64", "fd85:ee78:d8a6:8607::1:0000/112", "calico_pool_cidr_ipv6"],
        ["120", "122", "calico_pool_blocksize_ipv6"],
    )
    assert all(problem in report(run)["msg"] for problem in report(run)["problems"])


def test_problems_can_be_softened_or_skipped(etcd_cluster):
    install(etcd_cluster.store, "v3.20.0", POOL | {"blockSize": 24})
    run = etcd_cluster.run(ROLE, calico_preflight_warn_only=["version", "ipv4_pool"]).ok()
    assert_each_once(warnings(run), ["3.20.0"], ["to 24"])
    etcd_cluster.run(ROLE, ipip=True, ignore_assert_errors=True).ok()


@pytest.mark.parametrize("given_as", ["variable", "parameter", "import"])
def test_it_checks_the_value_that_calico_config_writes(etcd_cluster, given_as):
    size = {"calico_config_pool_blocksize": 24}
    imports = [{"import_role": {"name": ROLE}}, {"import_role": {"name": "calico_config"}, "vars": size}]
    play = {
        "variable": {"roles": [ROLE, "calico_config"], "vars": size},
        "parameter": {"roles": [ROLE, {"role": "calico_config", **size}]},
        "import": {"tasks": imports},
    }[given_as]
    run = etcd_cluster.plays([{"hosts": "cp1", **play}] * 2).ok()
    assert len(run.find(status="changed")) == 1
    assert etcd_cluster.store.get("IPPool", "default-pool")["spec"]["blockSize"] == 24


def test_each_reflector_is_judged_by_its_own_cluster_id_and_groups(etcd_cluster):
    del etcd_cluster.vars["cluster_id"]
    for host in ("rr3", "rr4"):
        etcd_cluster.add_host(host)
    for host, value in {"rr1": "1.0.0.1", "rr2": "1.0.0.256", "cp1": "1.0.0.9", "rr4": "1.0.0.4"}.items():
        etcd_cluster.hosts[host]["cluster_id"] = value
    etcd_cluster.groups = {
        "kube-master": ["cp1"],
        "calico-rr": ["rr1", "rr2", "rr3", "rr4"],
        "k8s-cluster": ["cp1", "rr1", "rr2", "rr3"],
    }
    assert_each_once(
        report(etcd_cluster.run(ROLE))["problems"],
        ["rr2", "'1.0.0.256'"],
        ["rr3", "no cluster_id"],
        ["rr4", "not in k8s_cluster"],
    )
    etcd_cluster.groups["calico-rr"] = ["rr1"]
    del etcd_cluster.hosts["cp1"]["cluster_id"]
    etcd_cluster.run(ROLE).ok()


def test_a_host_outside_the_cluster_judges_by_the_control_planes_variables(etcd_cluster):
    install(etcd_cluster.store, pool=POOL | {"blockSize": 24})
    etcd_cluster.hosts["cp1"]["calico_pool_blocksize"] = 24
    etcd_cluster.hosts["etcd1"] = {}
    run = etcd_cluster.run(ROLE, "all", "--limit", "etcd1").ok()
    assert report(run)["version"] == "v3.31.5"


def test_it_goes_on_before_the_first_install(cluster_without_crds):
    cluster = cluster_without_crds
    assert warnings(cluster.run(ROLE, "all", "--check", "--diff").ok(changed=False)) == []
    cluster.wipe()
    assert warnings(cluster.run(ROLE).ok(changed=False)) == []


def test_a_half_installed_cluster_is_never_too_old_but_its_pools_count(cluster):
    install(cluster.store, "", POOL | {"blockSize": 24})
    assert_each_once(report(cluster.run(ROLE))["problems"], ["calico_pool_blocksize to 24"])


def test_a_dead_datastore_is_a_warning_unless_asked_otherwise(etcd_cluster):
    url = closed_url()
    run = etcd_cluster.run(ROLE, etcd_access_addresses=url).ok()
    assert_each_once(warnings(run), [url, "refused", "earlier install"])

    strict = {f"{ROLE}_fail_when_unreachable": True, f"{ROLE}_timeout": 1}
    result = report(etcd_cluster.run(ROLE, etcd_access_addresses=url, **strict))
    assert result["error_kind"] == "connect"
    assert url in result["msg"]


def test_a_cluster_on_etcd_is_not_taken_for_a_new_one(etcd_cluster, kube):
    install(etcd_cluster.store, "v3.20.0")
    etcd_cluster.hosts["cp1"]["kube_config_dir"] = str(etcd_cluster.folder)
    (etcd_cluster.folder / "admin.conf").symlink_to(kube.kubeconfigs["admin"])
    run = etcd_cluster.run(ROLE, calico_datastore="kdd")
    assert_each_once(report(run)["problems"], ["3.20.0"])
    assert_each_once(warnings(run), ["calico_datastore is kdd", "10-calico.conflist", "Using etcd"])


def test_a_cluster_on_kdd_is_not_moved_to_an_empty_etcd(kube_cluster):
    run = kube_cluster.run(ROLE, calico_datastore="etcd", etcd_access_addresses=closed_url())
    assert_each_once(report(run)["problems"], ["calico_datastore is etcd", "runs on kdd"])
