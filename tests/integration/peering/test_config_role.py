"""calico_config beyond the plain inventories."""

from lab import resource, run_playbook
from lab.inventories import cluster_of, stored_mesh

PLAY = [{"hosts": "k8s_cluster", "gather_facts": False, "roles": ["calico_config"]}]


def test_what_is_stored_survives_unless_the_inventory_speaks_of_it(store, tmp_path):
    inventory = cluster_of("b", store, tmp_path)
    inventory["all"]["vars"] |= {"calico_no_global_as_num": True, "calico_config_remove_unwanted": False}
    unwanted = {"asNumber": 65000, "serviceLoadBalancerIPs": [{"cidr": "203.0.113.0/24"}]}
    store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False, **unwanted}))
    store.put(resource("FelixConfiguration", "default", {"logSeveritySys": "Debug"}))
    store.put(resource("IPPool", "default-pool", {"cidr": "10.233.64.0/18", "blockSize": 24}))

    run = run_playbook(PLAY, inventory).ok(changed=True)

    assert "keeps its blockSize of 24" in run.output
    assert store.get("IPPool", "default-pool")["spec"]["blockSize"] == 24
    assert store.get("FelixConfiguration", "default")["spec"]["logSeveritySys"] == "Debug"
    assert unwanted.items() <= store.get("BGPConfiguration", "default")["spec"].items()

    del inventory["all"]["vars"]["calico_config_remove_unwanted"]
    run_playbook(PLAY, inventory).ok(changed=True)
    assert unwanted.keys().isdisjoint(store.get("BGPConfiguration", "default")["spec"])
    assert stored_mesh(store) is False


def test_under_limit_the_settings_are_the_first_control_plane_host_s(etcd, tmp_path):
    inventory = cluster_of("a", etcd, tmp_path)
    hosts = inventory["all"]["hosts"]
    hosts["cp1"] |= {"calico_bgp_listen_port": 1790, "ipv4_stack": "false", "ipv6_stack": "yes"}
    hosts["w1"] |= {"calico_bgp_listen_port": 1791}

    run_playbook(PLAY, inventory, args=["--limit=w1"]).ok(changed=True)

    assert etcd.get("BGPConfiguration", "default")["spec"]["listenPort"] == 1790
    assert etcd.names("IPPool") == ["default-pool-ipv6"]
    run_playbook([PLAY[0] | {"serial": 1, "order": "reverse_inventory"}], inventory).ok(changed=False)

    hosts["w1"]["calico_bpf_enabled"] = True
    refused = run_playbook(PLAY, inventory, args=["--limit=w1"])
    assert "w1 sets calico_bpf_enabled" in refused.find(status="failed")[0].result["msg"]


def test_a_refused_setting_leaves_nothing_written(store, tmp_path):
    inventory = cluster_of("a", store, tmp_path)
    before = store.versions()

    for variables, words in [
        ({"calico_pool_cidr": "10.1.0.0/16"}, "10.1.0.0/16 is not inside the pod subnet 10.233.64.0/18"),
        ({"calico_advertise_service_external_ips": ["banana"]}, "banana"),
    ]:
        run = run_playbook(PLAY, inventory, extra_vars=variables)
        assert words in run.find(status="failed")[0].result["msg"]
        assert store.versions() == before


def test_a_silent_inventory_changes_no_live_setting_that_the_network_rests_on(store, tmp_path):
    inventory = cluster_of("a", store, tmp_path)
    store.put(resource("BGPConfiguration", "default", {"asNumber": 64999}))
    store.put(resource("FelixConfiguration", "default", {"wireguardEnabled": True}))

    run = run_playbook(PLAY, inventory).ok(changed=True)

    assert store.get("BGPConfiguration", "default")["spec"]["asNumber"] == 64999
    assert store.get("FelixConfiguration", "default")["spec"]["wireguardEnabled"] is True
    assert "keeps its asNumber of 64999" in " ".join(run.output.split())
