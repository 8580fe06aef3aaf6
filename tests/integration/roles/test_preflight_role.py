from collections import ChainMap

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
    [task] = run.find("Report on")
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
    assert len(run.find("Read the pools")[0].result["resources"]) == 2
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


def test_warn_only_softens_just_the_named_checks(etcd_cluster):
    install(etcd_cluster.store, "v3.20.0", POOL | {"blockSize": 24}, POOL_V6 | {"blockSize": 120})
    etcd_cluster.vars["ipv6_stack"] = True
    marks = {"version": "3.20.0", "ipv4_pool": "to 24", "ipv6_pool": "to 120"}
    outcomes = etcd_cluster.each(ROLE, {check: {f"{ROLE}_warn_only": [check]} for check in marks}, "cp1")
    for check in marks:
        assert_each_once(outcomes[check]["problems"], *([mark] for other, mark in marks.items() if other != check))
    run = etcd_cluster.run(ROLE, calico_preflight_warn_only=list(marks)).ok()
    assert_each_once(warnings(run), *([mark] for mark in marks.values()))


def test_each_inventory_assertion(etcd_cluster):
    etcd_cluster.wipe()
    table = {"3.31.5": "sha256:0"}
    runs = [
        {
            "ipip_mode is no longer": {"ipip_mode": "Always"},
            "misspelt": {"calcio_ipam_autoallocateblocks": False},
            "calico_version is 3.1.0": {"calico_version": "3.1.0", "calico_crds_checksums": {"no_arch": table}},
            "calico_pool_name is 'a'": {"calico_pool_name": "a"},
            "calico_network_backend is 'gobgp'": {"calico_network_backend": "gobgp"},
            "only one of them": {"calico_ipip_mode": "CrossSubnet"},
            "IPIP doesn't carry IPv6": {"ipv6_stack": True, "calico_ipip_mode_ipv6": "Always"},
            "calico_apiserver_enabled is true": {"calico_apiserver_enabled": True},
            "typha_enabled is true": {"typha_enabled": "yes"},
            "not within the pod subnet": {"calico_pool_cidr": "10.0.0.0/16"},
        },
        {
            "calico_version is 3.2.0": {"calico_version": "3.2.0", "calico_crds_archive_checksums": table},
            "calico_datastore is 'ectd'": {"calico_datastore": "ectd"},
            "calico_pool_name is 'it's'": {"calico_pool_name": "it's"},
            "calico_ipip_mode is 'False'": {"calico_ipip_mode": False},
            "calico_vxlan_mode is 'always'": {"calico_vxlan_mode": "always"},
            "calico_vxlan_mode_ipv6 is 'on'": {"ipv6_stack": True, "calico_vxlan_mode_ipv6": "on"},
        },
    ]
    cases = {str(number): dict(ChainMap(*faults.values())) for number, faults in enumerate(runs)}
    fine = {"calico_version": "3.31.5", "calico_crds_checksums": {"no_arch": table}, "calico_ipip_mode_ipv6": "Always"}
    outcomes = etcd_cluster.each(ROLE, {"fine": fine, **cases}, "cp1")
    assert outcomes["fine"]["problems"] == []
    for number, faults in enumerate(runs):
        assert_each_once(outcomes[str(number)]["problems"], *([text] for text in faults))
    etcd_cluster.run(ROLE, ipip=True, ignore_assert_errors=True).ok()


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
    assert run.find("Read the pools")[0].result["resources"]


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
    assert [task.action for task in run.find("Read") if task.status != "skipped"] == ["calico_version_check"]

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


@pytest.mark.parametrize(
    ("installed", "mesh", "warns"), [(True, None, True), (True, True, True), (True, False, False), (False, None, False)]
)
def test_it_warns_only_when_a_live_cluster_is_about_to_leave_the_mesh(etcd_cluster, installed, mesh, warns):
    etcd_cluster.groups["calico_rr"] = ["rr1"]
    if installed:
        install(etcd_cluster.store)
    if mesh is not None:
        etcd_cluster.store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": mesh}))
    expected = [["tortie.calico.migrate_to_route_reflectors"]] if warns else []
    assert_each_once(warnings(etcd_cluster.run(ROLE).ok()), *expected)


def test_it_advises_on_reflectors_without_bgp_and_on_a_locked_datastore(etcd_cluster):
    etcd_cluster.store.install_calico(datastoreReady=False)
    run = etcd_cluster.run(ROLE, calico_network_backend="vxlan", peer_with_calico_rr=True).ok()
    assert_each_once(warnings(run), ["no BGP daemon"], ["calico_rr has no hosts"], ["datastoreReady"])
