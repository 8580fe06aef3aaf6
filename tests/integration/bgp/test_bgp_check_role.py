"""The gate for rolling updates. molecule/stalled_restart has the stall with a stale Node."""

from concurrent.futures import ThreadPoolExecutor

from lab import closed_url, run_playbook, unreachable_host
from lab.bgp.designs import node
from lab.process import wait_until


def gate(inventory, hosts, *args, **variables):
    play = {"hosts": hosts, "gather_facts": False, "roles": [{"role": "calico_bgp_check", **variables}]}
    return run_playbook([play], inventory, args=args)


def said(run):
    return " ".join(run.output.split())


def test_it_does_nothing_without_the_bird_backend():
    run = gate(None, "localhost", calico_bgp_check_network_backend="vxlan").ok(changed=False)
    assert {task.status for task in run.tasks if task.action.startswith("calico_")} == {"skipped"}
    assert "not checked: calico_network_backend is not set" in said(gate(None, "localhost").ok(changed=False))


def test_a_worker_is_compared_with_what_the_control_plane_reads(cluster_on, kube):
    cluster = cluster_on(kube).boot("cp", "w1", "w2")
    inventory, before = cluster.inventory(), kube.versions()

    run = gate(inventory, "all", "--limit=w1", calico_bgp_check_wait_for="exact").ok(changed=False)

    (look,) = run.find("BIRD's sessions")
    assert [item["peer_node"] for item in look.result["sessions"]] == ["cp", "w2"]
    assert "WARNING" not in run.output
    assert kube.versions() == before

    cluster.machines["w2"].daemons[4].stop()
    assert "w1: The session with w2 (192.0.2.3) is not established" in said(gate(inventory, "w1").ok())
    strict = {"calico_bgp_check_wait_for": "all", "calico_bgp_check_timeout": 2}
    (failure,) = gate(inventory, "w1", **strict).find(status="failed")
    assert failure.result["error_kind"] == "timeout"
    assert "name: w2 and unset: [ipv4_address, ipv6_address]" in failure.result["msg"]
    assert "BGP was not ready on w1" in said(gate(inventory, "w1", "--check", **strict).ok())


def test_a_dead_datastore_leaves_birds_word_and_a_warning(cluster):
    inventory = cluster.boot("cp", "w1").inventory()
    refused = cluster.store.connection_via(closed_url())
    run = gate(inventory, "w1", calico_bgp_check_timeout=4, calico_connection=refused).ok()
    assert "The sessions of w1 were not compared with the expected ones" in said(run)


def test_it_does_without_a_control_plane_host_that_is_down(cluster_on, kube):
    inventory = cluster_on(kube).boot("cp", "w1", "w2").inventory()
    down = unreachable_host()
    inventory["kube_control_plane"]["hosts"] = {"cp0": down, "cp": {}}
    # Without a CNI configuration, the other control plane hosts are asked for theirs.
    inventory["k8s_cluster"]["hosts"]["cp"]["calico_common_cni_config_dir"] = "/nonexistent"
    play = {"hosts": "w1,w2", "gather_facts": False, "any_errors_fatal": True, "roles": ["calico_bgp_check"]}

    run = run_playbook([play], inventory, extra_vars={"calico_bgp_check_wait_for": "exact"}).ok(changed=False)
    assert sorted(look.result["node"] for look in run.find("BIRD's sessions")) == ["w1", "w2"]

    run = run_playbook([play], inventory, extra_vars={"calico_common_control_plane_host": "cp0"}).ok(changed=False)
    assert "The sessions of w2 were not compared with the expected ones: No control plane host answers. cp0:" in said(
        run
    )


def test_it_outlives_the_host_that_reads_for_it(cluster):
    inventory = cluster.boot("cp", "w1").inventory()
    down = unreachable_host()
    inventory["k8s_cluster"]["hosts"]["cp"] |= down | {"calico_connection": cluster.store.connection}
    wait = {"import_role": {"name": "calico_bgp_check", "tasks_from": "wait"}}

    run = run_playbook([{"hosts": "w1", "gather_facts": False, "any_errors_fatal": True, "tasks": [wait]}], inventory)

    assert "The sessions of w1 were not compared with the expected ones" in said(run.ok())


def test_a_long_wait_follows_the_datastore(cluster, front_for):
    cluster.boot("cp", "w1", "w2").store.put(node("gone", 9))
    front = front_for(cluster.store)
    options = {"calico_connection": front.connection, "calico_bgp_check_wait_for": "all"}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(gate, cluster.inventory(), "w1", "-e", "_calico_bgp_check_round=2", **options)
        wait_until(lambda: len(front.requests) > 10 or running.done(), "a third read")
        cluster.store.delete("Node", "gone")
        run = running.result().ok(changed=False)

    looks = run.find("BIRD's sessions")
    assert "gone (192.0.2.9)" in looks[0].result["msg"]
    assert [item["peer_node"] for item in looks[-1].result["sessions"]] == ["cp", "w2"]


def test_it_gives_up_after_its_timeout(cluster):
    inventory = cluster.boot("cp", "w1").inventory()
    cluster.machines["w1"].daemons[4].stop()

    run = gate(inventory, "w1", "-e", "_calico_bgp_check_round=1", calico_bgp_check_timeout=15)

    assert 2 <= len(run.find("BIRD's sessions")) <= 5
    (failure,) = run.find(status="failed")
    assert "nothing listens" in failure.result["msg"]


def test_a_condition_that_is_false_for_the_first_host_spares_no_other(cluster):
    inventory = cluster.boot("cp", "w1").inventory(calico_bgp_check_wait_for="exact")
    role = {"import_role": {"name": "calico_bgp_check"}}
    tasks = [role, role | {"when": "inventory_hostname == 'w1'", "vars": {"calico_bgp_check_node_name": "cp"}}]
    play = {"hosts": "cp,w1", "gather_facts": False, "tasks": tasks}

    run = run_playbook([play], inventory, extra_vars={"calico_bgp_check_timeout": 0})

    assert sorted(look.host for look in run.find("BIRD's sessions", status="ok")) == ["cp", "w1"]
    assert [(task.host, task.result["node"]) for task in run.find(status="failed")] == [("w1", "cp")]


def test_a_bad_value_fails_before_any_host_is_looked_at():
    inventory = {"kube_node": {"hosts": {"w1": {"calico_network_backend": "bird", "calico_bgp_check_timeout": -1}}}}

    run = gate(inventory, "w1")

    (failure,) = run.find(status="failed")
    assert "Host 'w1': calico_bgp_check_timeout is '-1'" in failure.result["msg"]
    assert not run.find("BIRD's sessions")
