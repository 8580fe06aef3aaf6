"""What calico_common works out. Nothing here connects to the addresses that it finds."""

import shutil

import pytest


def evaluate(cluster, hosts, entry, expression, *args, **variables):
    entries = ["host", "host_on_etcd"] if entry == "host" else [entry]
    tasks = [{"import_role": {"name": "calico_common", "tasks_from": name}} for name in entries]
    tasks.append({"debug": {"msg": expression}})
    run = cluster.plays([{"hosts": hosts, "tasks": tasks, "vars": variables}], *args).ok(changed=False)
    return {task.host: task.result["msg"] for task in run.tasks if task.action == "debug"}, " ".join(run.output.split())


def test_only_the_control_plane_uses_admin_conf(kube_cluster):
    found, _ = evaluate(kube_cluster, "cp1,w1", "host", "{{ _calico_connection.kubeconfig }}")
    assert found["cp1"].endswith("/kubernetes/admin.conf")
    assert found["w1"].endswith("/cni/calico-kubeconfig")


def test_etcd_certificates_are_found_wherever_kubespray_has_them(etcd_cluster):
    first_install = etcd_cluster.add_host("w1", calico_installed=False)
    kubeadm = etcd_cluster.add_host("rr1", calico_installed=False) / "kubernetes/ssl"
    (kubeadm / "etcd").mkdir(parents=True)
    for name in ("etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"):
        (kubeadm / name).write_text("-")
    etcd_cluster.hosts["rr1"]["etcd_deployment_type"] = "kubeadm"
    moved = etcd_cluster.add_host("rr2")
    shutil.rmtree(moved / "etcd")
    etcd_cluster.hosts["rr2"]["calico_cert_dir"] = str(moved / "elsewhere")

    found, _ = evaluate(etcd_cluster, "all", "host", "{{ _calico_connection.client_key }}")
    assert found == {
        "cp1": etcd_cluster.hosts["cp1"]["calico_cert_dir"] + "/key.pem",
        "w1": f"{first_install}/etcd/ssl/node-w1-key.pem",
        "rr1": f"{kubeadm}/apiserver-etcd-client.key",
        "rr2": f"{moved}/calico/certs/key.pem",
    }


@pytest.mark.parametrize(
    ("cp1", "w1", "installed", "expected"),
    [
        ({"ip": "127.0.0.5", "access_ip": "127.0.0.6"}, {"ip": "127.0.0.7"}, True, ["127.0.0.6", "127.0.0.7"]),
        ({"ip6": "::1", "ipv4_stack": False}, {"ip6": "::1"}, True, ["[::1]", "[::1]"]),
        ({"ansible_host": "127.0.0.8"}, {"ip": "127.0.0.7"}, False, ["127.0.0.8", "127.0.0.7"]),
        ({"ansible_host": "127.0.0.8"}, {"ip": "127.0.0.7"}, True, None),
    ],
)
def test_without_facts_endpoints_come_from_the_inventory_or_the_cni(etcd_cluster, cp1, w1, installed, expected):
    etcd_cluster.add_host("cp1", calico_installed=installed)
    etcd_cluster.groups["etcd"] = ["cp1", "w1"]
    etcd_cluster.hosts["cp1"] |= cp1
    etcd_cluster.hosts["w1"] |= w1
    del etcd_cluster.hosts["cp1"]["etcd_access_addresses"]
    from_facts = "https://{{ hostvars.cp1.main_access_ip }}:2379"
    expression = "{{ _calico_connection.etcd_endpoints }}"
    found, _ = evaluate(etcd_cluster, "cp1", "host", expression, etcd_access_addresses=from_facts)
    assert found["cp1"] == ([f"https://{host}:2379" for host in expected] if expected else [etcd_cluster.store.url])


def test_kubesprays_default_endpoints_are_used_only_when_their_facts_exist(etcd_cluster):
    del etcd_cluster.hosts["cp1"]["etcd_access_addresses"]
    etcd_cluster.hosts["cp1"]["ip"] = "127.0.0.5"
    defaults = {
        "etcd_hosts": ["cp1"],
        "ipv4_stack": True,
        # Like Kubespray's ipwrap, this filter raises an error that default() can't catch.
        "etcd_access_addresses": "https://{{ hostvars.cp1.main_access_ip | mandatory }}:2379",
    }
    expression = "{{ _calico_connection.etcd_endpoints }}"
    assert evaluate(etcd_cluster, "cp1", "host", expression, **defaults)[0] == {"cp1": ["https://127.0.0.5:2379"]}
    etcd_cluster.hosts["cp1"]["main_access_ip"] = "127.0.0.9"
    assert evaluate(etcd_cluster, "cp1", "host", expression, **defaults)[0] == {"cp1": "https://127.0.0.9:2379"}


@pytest.mark.parametrize(
    ("entry", "variable"), [("host", "_calico_datastore"), ("cluster", "_calico_cluster_datastore")]
)
def test_a_new_host_learns_from_the_control_plane_that_the_cluster_is_on_etcd(etcd_cluster, entry, variable):
    etcd_cluster.add_host("cp1", calico_installed=False)
    etcd_cluster.add_host("cp2")
    etcd_cluster.add_host("w1", calico_installed=False)
    etcd_cluster.groups["kube_control_plane"].append("cp2")
    found, output = evaluate(etcd_cluster, "w1,rr1", entry, f"{{{{ {variable} }}}}", calico_datastore="kdd")
    assert found == {"w1": "etcd", "rr1": "etcd"}
    assert "on cp2 shows that Calico runs on etcd" in output


def test_a_given_connection_holds_for_the_hosts_that_it_was_given_to(etcd_cluster):
    expression = "{{ _calico_control_plane }} {{ _calico_cluster_connection.kubeconfig | default('found') }}"
    etcd_cluster.hosts["w1"]["calico_connection"] = {"kubeconfig": "/w1"}
    assert evaluate(etcd_cluster, "w1", "cluster", expression)[0] == {"w1": "cp1 found"}
    etcd_cluster.hosts["cp1"]["calico_connection"] = {"kubeconfig": "/cp1"}
    assert evaluate(etcd_cluster, "w1", "cluster", expression)[0] == {"w1": "cp1 /cp1"}
    given = {"calico_connection": {"kubeconfig": "/play"}}
    assert evaluate(etcd_cluster, "w1", "cluster", expression, **given)[0] == {"w1": "cp1 /play"}
    assert evaluate(etcd_cluster, "localhost", "cluster", expression, **given)[0] == {"localhost": "localhost /play"}


def test_old_group_names(etcd_cluster):
    etcd_cluster.groups = {"kube-master": ["cp1"], "kube-node": ["w1"], "calico-rr": ["rr1", "rr2"]}
    expression = "{{ [_calico_control_plane, _calico_reflector_hosts] }}"
    assert evaluate(etcd_cluster, "w1", "cluster", expression)[0] == {"w1": ["cp1", ["rr1", "rr2"]]}
