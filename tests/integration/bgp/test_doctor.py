"""The doctor playbook."""

import pytest

from lab import ROOT, closed_url, resource, run_playbook, unreachable_host
from lab.bgp.designs import peer

DOCTOR = ROOT / "playbooks/doctor.yml"
SECTIONS = ["Endpoints", "Version", "Certificates", "Drift", "Topology", "Sessions"]


def report_of(run):
    """The printed lines, by section. The last line is the verdict."""
    (printed,) = run.find("Print the report")
    *lines, verdict = printed.result["msg"]
    report = {"verdict": verdict}
    for line in lines:
        if line.startswith(" "):
            report[next(reversed(report))] += " ".join(line.split()) + "\n"
        else:
            report[line] = ""
    assert list(report)[1:] == SECTIONS
    return report


def configure(inventory):
    run_playbook([{"hosts": "cp", "gather_facts": False, "roles": ["calico_config"]}], inventory).ok()


def test_a_healthy_cluster_has_nothing_to_report(cluster_on, kube):
    inventory = cluster_on(kube).boot("cp", "w1").inventory()
    configure(inventory)
    before = kube.versions()

    run = run_playbook(
        DOCTOR, inventory, extra_vars={"calico_doctor_fail_on": "warning", "calico_doctor_certificate_days": 0}
    )

    report = report_of(run.ok(changed=False))
    assert report["verdict"] == "Errors: 0. Warnings: 0."
    assert kube.url in report["Endpoints"]
    assert "v3.31.5 on kubernetes" in report["Version"]
    assert "The server certificate" in report["Certificates"]
    assert "ok w1: 1 of 1 sessions are established: cp (192.0.2.1, mesh)." in report["Sessions"]
    assert "WARNING" not in run.output
    assert kube.versions() == before


def test_a_sick_cluster_is_described_and_left_as_it_is(cluster_on, etcd, kube, tmp_path):
    cluster = cluster_on(etcd, kube).boot("cp", "w1", "old")
    cluster.stall(replaced="old", by="new", rebooted="w1")
    etcd.put(resource("IPPool", "default-pool", {"cidr": "10.233.64.0/18", "blockSize": 24}))
    etcd.put(peer("odd", peerSelector="rack == '<b>*{{ 6 * 7 }}*'"))
    dead = closed_url()
    inventory = cluster.inventory({"new": {"cluster_id": "1.0.0.1"}}, calico_doctor_certificate_days=100000)
    inventory["k8s_cluster"]["hosts"]["cp"]["etcd_access_addresses"] += f",{dead}"
    # The first control plane host is down.
    down = unreachable_host()
    inventory["kube_control_plane"]["hosts"] = {"cp0": down, "cp": {}}
    before = etcd.versions(), kube.versions()
    options = {"calico_doctor_markdown": tmp_path / "report.md", "calico_doctor_fail_on": "error"}

    run = run_playbook(DOCTOR, inventory, extra_vars=options | {"calico_doctor_timeout": 5})

    report = report_of(run)
    assert [task.result["msg"] for task in run.find(status="failed")] == [report["verdict"]]
    for section, words in [
        ("Endpoints", f"ok {etcd.url} is ready"),
        ("Endpoints", f"ERROR {dead} is not ready (connect)"),
        ("Certificates", "WARNING The client certificate"),
        ("Drift", "Set calico_pool_blocksize to 24"),
        ("Drift", "FelixConfiguration default does not exist"),
        ("Drift", "BGPPeer peer-to-rrs is not as the inventory asks"),
        ("Drift", "The mesh is on"),
        ("Topology", "WARNING stale_node: Calico's Node old"),
        ("Topology", "<b>*{{ 6 * 7 }}*"),
        ("Sessions", "ERROR cp0 is unreachable"),
        ("Sessions", "w1: 2 of 3 sessions are established"),
        ("Sessions", "ERROR w1: graceful_restart"),
    ]:
        assert words in report[section]
    markdown = (tmp_path / "report.md").read_text()
    assert [line[3:] for line in markdown.splitlines() if line.startswith("## ")] == SECTIONS
    assert f"```mermaid\n{etcd.run('calico_topology_info')['diagram'].strip()}\n```\n" in markdown
    assert "- **error**: w1: graceful_restart" in markdown
    assert r"\<b\>\*{{ 6 \* 7 }}\*" in markdown
    assert (etcd.versions(), kube.versions()) == before


def test_with_a_dead_datastore_it_still_asks_bird(cluster):
    inventory = cluster.boot("cp", "w1").inventory()
    options = {"calico_connection": cluster.store.connection_via(closed_url()), "calico_doctor_timeout": 2}

    report = report_of(run_playbook(DOCTOR, inventory, extra_vars=options).ok(changed=False))

    assert "is not ready (connect)" in report["Endpoints"]
    assert all("Not checked" in report[section] for section in ("Version", "Drift", "Topology"))
    assert "w1: 1 of 1 sessions are established" in report["Sessions"]


def test_without_bgp_it_reports_an_inventory_that_cannot_be_compared(etcd):
    etcd.install_calico()
    variables = {"calico_connection": etcd.connection, "ansible_become": False, "peer_with_router": True, "peers": [{}]}
    inventory = {"kube-master": {"hosts": {"cp": variables | {"global_as_num": "banana"}, "cp2": variables}}}

    report = report_of(run_playbook(DOCTOR, inventory).ok(changed=False))

    assert "ERROR The settings were not compared" in report["Drift"]
    assert "ERROR The peerings were not compared: Host 'cp': peers[0]" in report["Drift"]
    assert "There is no BGP" in report["Sessions"]


@pytest.mark.parametrize(("backend", "args"), [("bird", []), ("vxlan", []), ("vxlan", ["--limit=cp3"])])
def test_a_sick_control_plane_host_is_an_entry_and_another_reads(etcd, tmp_path, backend, args):
    etcd.install_calico()
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    hosts = {
        "cp0": unreachable_host(),
        "cp1": {"tortie_cache": tmp_path / "open"},
        "cp2": {"ansible_become": True, "ansible_become_user": "nobody", "ansible_become_exe": "false"},
        "cp3": {},
    }
    variables = {"calico_connection": etcd.connection, "ansible_become": False, "calico_network_backend": backend}
    variables["calico_bgp_check_socket_dir"] = tmp_path
    inventory = {"kube_control_plane": {"hosts": hosts, "vars": variables}}

    run = run_playbook(DOCTOR, inventory, args=args).ok(changed=False)

    report = report_of(run)
    assert f"ok {etcd.url} is ready" in report["Endpoints"]
    for entry in ("ERROR cp0 is unreachable", "ERROR cp1: Refusing Tortie's cache", "ERROR cp2: "):
        assert (entry in report["Sessions"]) == (not args)


def test_outside_the_limit_it_reads_from_the_first_host_that_works(etcd):
    etcd.install_calico()
    down = unreachable_host()
    inventory = {
        "all": {"vars": {"calico_connection": etcd.connection, "ansible_become": False}},
        "kube_control_plane": {"hosts": {"cp1": down, "cp2": {}}},
        "kube_node": {"hosts": {"w1": {}}},
    }

    report = report_of(run_playbook(DOCTOR, inventory, args=["--limit=w1"]).ok(changed=False))

    assert f"ok {etcd.url} is ready" in report["Endpoints"]
    assert "ERROR cp1 is unreachable" in report["Sessions"]


def test_it_reports_that_no_control_plane_host_answers():
    down = unreachable_host()
    inventory = {"kube_control_plane": {"hosts": {"cp": down | {"calico_network_backend": "bird"}}}}

    report = report_of(run_playbook(DOCTOR, inventory).ok(changed=False))

    assert "ERROR No control plane host can be reached" in report["Endpoints"]
    assert "ERROR cp is unreachable" in report["Sessions"]
