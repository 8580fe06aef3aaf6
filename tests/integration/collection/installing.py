"""The job that each way to install must run."""

from lab import resource
from lab.kubespray_host import lay_out

MAIN_ROLES = ["calico_datastore_wait", "calico_preflight", "calico_route_reflector"]


def assert_main_job_runs(run, store, folder, prefix="tortie.calico."):
    """`run(plays, inventory)` must configure two reflectors, and then change nothing. Returns what it returned."""
    store.install_calico()
    store.put(resource("BGPPeer", "to-reflectors", {"peerSelector": "has(i-am-a-route-reflector)"}))
    hosts = {}
    for number, name in enumerate(["cp1", "rr1", "rr2"], 1):
        store.add_node(name, ipv4=f"192.0.2.{number}/24")
        hosts[name] = lay_out(store, folder / name, name)
    inventory = {
        "k8s_cluster": {
            "vars": {"calico_network_backend": "bird", "calico_vxlan_mode": "Never", "cluster_id": "1.0.0.1"},
            "children": {
                "kube_control_plane": {"hosts": {"cp1": hosts.pop("cp1")}},
                "calico_rr": {"hosts": hosts},
            },
        }
    }
    reflectors = {"hosts": "calico_rr", "gather_facts": False}
    plays = [
        {**reflectors, "roles": [prefix + role for role in MAIN_ROLES]},
        {**reflectors, "roles": [prefix + "calico_route_reflector"]},
    ]
    result = run(plays, inventory).ok()
    assert {host: counts["changed"] for host, counts in result.stats.items()} == {"rr1": 1, "rr2": 1}
    for name in hosts:
        node = store.get("Node", name)
        assert node["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
        assert node["metadata"]["labels"]["i-am-a-route-reflector"] == "true"
    return result
