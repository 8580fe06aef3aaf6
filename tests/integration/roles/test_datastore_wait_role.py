from lab import closed_url, free_port

ROLE = "calico_datastore_wait"


def test_it_waits_once_from_the_control_plane_before_calico_has_certificates(cluster):
    cluster.add_host("cp1", calico_installed=False)
    cluster.wipe("w1", "rr1")
    names = {"kube_etcd_cert_file": "node-{{ inventory_hostname }}.pem"}  # Kubespray's default, for the wrong host
    run = cluster.run(ROLE, "all", "--limit", "w1,rr1", **names).ok(changed=False)
    [wait] = run.find("Wait for Calico's datastore")
    assert [(endpoint["url"], endpoint["ready"]) for endpoint in wait.result["endpoints"]] == [
        (cluster.store.url, True)
    ]


def test_a_failure_explains_each_endpoint_and_blames_the_cache_only_for_unknown_addresses(etcd_cluster):
    known, stale = closed_url(), f"https://127.0.0.2:{free_port()}"
    etcd_cluster.groups["etcd"] = ["cp1"]
    etcd_cluster.hosts["cp1"] |= {"ip": "127.0.0.1", "etcd_access_addresses": f"{known},{stale}"}
    run = etcd_cluster.run(ROLE, "cp1", calico_datastore_wait_timeout=1)
    [task] = run.find(status="failed")
    first, second = task.result["problems"]
    assert task.result["error_kind"] == "connect"
    assert known in first
    assert "refused" in first
    assert "--flush-cache" not in first
    assert stale in second
    assert "127.0.0.2 is no address that the inventory gives" in second
    assert "--flush-cache" in second


def test_a_dead_first_endpoint_is_a_warning_unless_all_are_required(etcd_cluster):
    stale = f"https://127.0.0.2:{free_port()}"
    etcd_cluster.hosts["cp1"]["etcd_access_addresses"] = f"{stale},{etcd_cluster.store.url}"
    assert "--flush-cache" in "".join(etcd_cluster.run(ROLE, "cp1").ok().output.split())
    run = etcd_cluster.run(ROLE, "cp1", calico_datastore_wait_require="all", calico_datastore_wait_timeout=3)
    [problem] = run.find(status="failed")[0].result["problems"]
    assert stale in problem


def test_without_credentials_check_mode_goes_on_and_a_real_run_names_the_file(cluster):
    cluster.wipe()
    cluster.run(ROLE, "all", "--check").ok(changed=False)
    [task] = cluster.run(ROLE).find(status="failed")
    assert task.result["error_kind"] == "config"
    assert str(cluster.folder / "new/cp1") in task.result["msg"]
