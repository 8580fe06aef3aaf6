"""The doctor playbook."""

import re
import time
from datetime import datetime

import pytest

from lab import ROOT, closed_url, resource, run_playbook, unreachable_host
from lab.bgp.designs import peer
from lab.process import wait_until

DOCTOR = ROOT / "playbooks/doctor.yml"
SECTIONS = ["Endpoints", "Version", "Certificates", "Drift", "Topology", "Sessions", "Addresses"]


def report_of(run):
    """The fact's entries as lines, by section, and the printed verdict."""
    (published,) = run.find("Publish the report")
    sections = published.result["ansible_facts"]["calico_doctor_report"]
    marks = {"error": "ERROR", "warning": "WARNING"}
    report = {
        section["title"]: "".join(f"{marks.get(level, level)} {text}\n" for level, text in section["entries"])
        for section in sections
    }
    assert list(report) == SECTIONS
    (heading,) = re.findall(r"^Calico report on .*\n(\S+ \S+) UTC\n(.*)$", run.output, re.MULTILINE)
    assert abs(datetime.fromisoformat(heading[0] + "+00:00").timestamp() - time.time()) < 600
    return report | {"verdict": heading[1]}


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
    assert report["verdict"] == "Healthy. Errors: 0. Warnings: 0."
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
        ("Drift", "BGPPeer peer-to-rrs does not exist"),
        ("Drift", "The mesh is on"),
        ("Topology", "WARNING stale_node: Calico's Node old"),
        ("Topology", "<b>*{{ 6 * 7 }}*"),
        ("Sessions", "ERROR cp0 is unreachable"),
        ("Sessions", "w1: 2 of 3 sessions are established"),
    ]:
        assert words in report[section]
    markdown = (tmp_path / "report.md").read_text()
    assert [line[3:] for line in markdown.splitlines() if line.startswith("## ")][:2] == ["Errors", "Warnings"]
    assert f"```mermaid\n{etcd.run('calico_topology_info')['diagram'].strip()}\n```\n" in markdown
    for text in (markdown, run.output):
        assert re.search(r"^ *- Sessions: w1( and new)?: graceful_restart", text.split("Warnings\n")[0], re.MULTILINE)
    assert report["Sessions"].count("stale_node") == 1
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
    variables["calico_network_backend"] = "vxlan"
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
    variables = {"calico_connection": etcd.connection, "ansible_become": False, "calico_network_backend": "vxlan"}
    inventory = {
        "all": {"vars": variables},
        "kube_control_plane": {"hosts": {"cp1": down, "cp2": {}}},
        "kube_node": {"hosts": {"w1": {}}},
    }

    report = report_of(run_playbook(DOCTOR, inventory, args=["--limit=w1"]).ok(changed=False))

    assert f"ok {etcd.url} is ready" in report["Endpoints"]
    assert "ERROR cp1 is unreachable" in report["Sessions"]


def test_a_wrong_as_number_is_traced_to_its_bgppeer(cluster):
    cluster.store.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False}))
    cluster.store.put(peer("typo", node="cp", peerIP="192.0.2.2", asNumber=64521))
    cluster.store.put(peer("back", node="w1", peerIP="192.0.2.1", asNumber=64512))
    sockets = str(cluster.add("cp").folder)
    cluster.add("w1")
    cluster.store.install_calico()
    cluster.start()
    wait_until(lambda: "Bad peer AS" in str(cluster.store.run("calico_bgp_info", socket_dir=sockets)), "BIRD's error")

    report = report_of(run_playbook(DOCTOR, cluster.inventory()).ok(changed=False))

    (entry,) = [line for line in report["Sessions"].splitlines() if "peer_down" in line]
    assert "Bad peer AS" in entry
    assert "BGPPeer typo has cp speak as AS 64512, and expect AS 64521" in entry
    assert "BGPPeer back has w1 speak as AS 64512" in entry


@pytest.mark.parametrize("way", ["a play on localhost", "no host answers", "no inventory"])
def test_with_no_ssh_the_controller_examines_the_datastore(etcd, way):
    etcd.install_calico()
    etcd.put(resource("BGPConfiguration", "default", {"nodeToNodeMeshEnabled": False}))
    hosts = {f"w{number}": unreachable_host() for number in range(1, 5)}
    for number, host in enumerate(hosts, 1):
        etcd.add_node(host, ipv4=f"192.0.2.{number}/24")
    inventory = {} if way == "no inventory" else {"kube_control_plane": {"hosts": hosts}}
    on_localhost = [{"hosts": "localhost", "gather_facts": False, "roles": ["calico_doctor"]}]

    playbook = DOCTOR if way == "no host answers" else on_localhost
    report = report_of(run_playbook(playbook, inventory, extra_vars={"calico_connection": etcd.connection}).ok())

    assert "ERROR isolated_node" in report["Topology"]
    assert report["verdict"].endswith("live sessions.")
    assert ("The mesh is off, and the inventory wants it on" if inventory else "Not checked") in report["Drift"]
    assert report["Sessions"].count("ERROR") == (way == "no host answers")


def test_it_reports_that_no_control_plane_host_answers():
    down = unreachable_host()
    inventory = {"kube_control_plane": {"hosts": {"cp": down | {"calico_network_backend": "bird"}}}}

    report = report_of(run_playbook(DOCTOR, inventory).ok(changed=False))

    assert "ERROR No control plane host can be reached" in report["Endpoints"]
    assert "ERROR cp is unreachable" in report["Sessions"]


def test_the_report_in_the_readme_is_a_real_one(kube):
    kube.install_calico()
    for number, host in enumerate(["cp1", "w1", "w2"], 1):
        kube.add_node(host, ipv4=f"192.0.2.{number}/24")
    variables = {"cluster_name": "prod", "calico_network_backend": "bird", "calico_ipip_mode": "Always"}
    variables |= {"calico_vxlan_mode": "Never", "global_as_num": 65000, "calico_doctor_certificate_days": 0}
    inventory = {"all": {"vars": variables}, "kube_control_plane": {"hosts": {"cp1": {}}}}
    here = {"hosts": "localhost", "gather_facts": False, "vars": {"calico_connection": kube.connection}}
    run_playbook([here | {"roles": ["calico_config"]}], inventory).ok()
    kube.edit_raw("FelixConfiguration", "default", lambda felix: felix["spec"].update(ipipEnabled=False))

    output = run_playbook([here | {"roles": ["calico_doctor"]}], inventory).ok().output

    (shown,) = re.findall(r"```text\n(Calico report.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    printed = re.sub(r"\S+ \S+ UTC", shown.splitlines()[1], output.replace(kube.url, "https://192.0.2.1:6443"))
    assert " ".join(shown.split()) in " ".join(printed.split()), printed
