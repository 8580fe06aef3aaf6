"""`export`, the playbook of that name, and the examples of docs/git.md."""

import re
import shlex

import pytest
import yaml

from lab import ROOT, ipam_sample, resource, run_module, run_playbook
from lab.kubespray_host import lay_out
from lab.modules import carried
from lab.releases import NEWEST, OLDEST, Collection, ansible_program

TEXTS = {"on": "on", "version": "1.10", "hex": "0x1", "day": "2026-01-31"}
RULE = {
    "action": "Allow",
    "protocol": "TCP",
    "destination": {"ports": [22, "30:50"]},
    "source": {"selector": "!has(a)"},
}
CONFIGURATION = [
    resource("Node", "w1", {"bgp": {"asNumber": 65001, "routeReflectorClusterID": "1.0.0.1"}}, labels={"rack": "a"}),
    resource("BGPFilter", "filter", {"importV4": [{"action": "Reject", "matchOperator": "In", "cidr": "0.0.0.0/0"}]}),
    resource("BGPPeer", "a" * 253, {"peerIP": "192.0.2.99", "asNumber": 1, "filters": ["filter"]}, labels=TEXTS),
    resource(
        "BGPConfiguration",
        "default",
        {"asNumber": 64512, "serviceLoadBalancerAggregation": "Enabled"},
        annotations={"note": "two\nlines, {{ é }}"},
    ),
    resource("FelixConfiguration", "default", {"reportingInterval": "90s"}),
    resource("IPReservation", "reserved", {"reservedCIDRs": ["10.233.65.0/30"]}),
    resource("IPAMConfiguration", "default", {"strictAffinity": True}),
    resource("KubeControllersConfiguration", "default", {"controllers": {"node": {"syncLabels": "Enabled"}}}),
    resource("Tier", "first", {"order": 10.5}),
    resource("GlobalNetworkSet", "admins", {"nets": ["192.0.2.0/24"]}),
    resource("NetworkSet", "same", {"nets": ["192.0.2.0/24"]}, namespace="web"),
    resource("NetworkSet", "same", {"nets": ["198.51.100.0/24"]}, namespace="db"),
    resource("GlobalNetworkPolicy", "first.ssh", {"tier": "first", "selector": "has(b)", "ingress": [RULE]}),
    resource("GlobalNetworkPolicy", "plain", {"order": 1000000, "selector": "has(b)", "ingress": [RULE]}),
    resource("GlobalNetworkPolicy", "default.prefixed", {"selector": "has(b)"}),
    resource("NetworkPolicy", "plain", {"ingress": [RULE]}, namespace="web"),
    resource("StagedGlobalNetworkPolicy", "staged", {"ingress": [RULE]}),
    resource("StagedNetworkPolicy", "staged", {"ingress": [RULE]}, namespace="web"),
    resource("StagedKubernetesNetworkPolicy", "staged", {"policyTypes": ["Ingress"]}, namespace="web"),
    resource("HostEndpoint", "w1-eth9", {"node": "w1", "interfaceName": "eth9", "expectedIPs": ["203.0.113.1"]}),
]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/git.md").read_text(), re.S)


def export(store, **arguments):
    return store.run("calico_resource_info", **{"kind": "all", "export": True, **arguments}).ok(changed=False)


def snapshot(folder):
    return {str(path.relative_to(folder)): path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("direction", ["etcd-kube", "kube-etcd"])
def test_an_export_applies_back_unchanged_and_to_the_other_datastore(request, direction):
    source, target = map(request.getfixturevalue, direction.split("-"))
    ipam_sample.fill(source)
    target.add_node("w1", ipv4="198.51.100.1/24", kube_labels={"zone": "other"})
    for store in (source, target):
        store.add_namespace("web")
        store.add_namespace("db")
    source.put(resource("Tier", "default", {"order": 1000000, "defaultAction": "Deny"}))
    source.run("calico_resource", definition=CONFIGURATION, owner="first", on_harm="ignore").ok(changed=True)
    before = source.versions()

    result = export(source)

    files = result["files"]
    assert len(files) == len(CONFIGURATION) + len(ipam_sample.POOLS)
    assert sorted(map(yaml.safe_load, files.values()), key=yaml.dump) == sorted(result["resources"], key=yaml.dump)
    assert yaml.safe_load(files["nodes/w1.yaml"]) == CONFIGURATION[0]
    assert not re.search("uid|resourceVersion|Timestamp|status|owner|/tier", "".join(files.values()))
    for state in ("present", "replaced"):
        source.run("calico_resource", src=carried(files), state=state).ok(changed=False)
    source.run("calico_resource", definition=result["resources"]).ok(changed=False)
    assert source.versions() == before

    task = {"src": carried(files), "state": "replaced", "owner": "second", "prune": True, "on_harm": "ignore"}
    target.run("calico_resource", **task).ok(changed=True)
    assert export(target)["files"] == files
    assert target.get("Node", "w1")["spec"]["bgp"]["ipv4Address"] == "198.51.100.1/24"
    target.run("calico_resource", **task).ok(changed=False)


def test_calicoctl_applies_the_exported_files(etcd, calicoctl, tmp_path):
    etcd.install_calico(calicoctl.release)
    etcd.put(resource("Tier", "default", {"order": 1000000, "defaultAction": "Deny"}))
    # calicoctl would replace the Node, and doesn't know the IPAMConfiguration.
    definition = [each for each in CONFIGURATION if each["kind"] not in ("Node", "IPAMConfiguration")]
    etcd.run("calico_resource", definition=definition, on_harm="ignore").ok(changed=True)
    files = export(etcd)["files"]
    (tmp_path / "joined.yaml").write_text("".join(files.values()))

    calicoctl.ok(etcd, "apply", "-f", str(tmp_path / "joined.yaml"))

    assert export(etcd)["files"] == files


def test_kind_all_takes_a_namespace_and_a_selector(store):
    store.install_calico()
    store.put(resource("NetworkSet", "set", namespace="web", labels={"tortie.calico/owner": "git"}))
    store.put(resource("BGPPeer", "peer"))

    assert sorted(store.run("calico_resource_info", kind="ALL").ok().names) == ["peer", "set"]
    assert export(store, namespace="web").names == ["set"]
    assert export(store, selector="!has(tortie.calico/owner)").names == ["peer"]
    assert list(export(store, kind="BGPPeer", name="peer")["files"]) == ["bgppeers/peer.yaml"]
    store.run("calico_resource_info", kind="all", name="peer").failure("invalid_argument", "one kind")


def test_an_object_that_cannot_be_read_fails_the_export(etcd):
    etcd.put(resource("BGPPeer", "broken"))
    etcd.edit_raw("BGPPeer", "broken", lambda raw: raw.update(spec=[]))
    etcd.run("calico_resource_info", kind="all", export=True).failure("protocol", "BGPPeer broken")


def test_the_page_exports_and_applies_and_only_exported_files_are_touched(etcd, tmp_path):
    (_, command), (_, shown), (_, playbook) = BLOCKS[:3]
    etcd.install_calico()
    etcd.put(yaml.safe_load(shown))
    for name in ("gone", "by-hand"):
        etcd.put(resource("IPReservation", name))
    etcd.put(resource("NetworkSet", "gone", namespace="web"))
    host = lay_out(etcd, tmp_path / "etc", "cp1") | {"ansible_become": False}
    inventory = {"kube_control_plane": {"hosts": {"cp1": host}}}
    folder = tmp_path / "calico"
    _, _, _, name, *options = shlex.split(command.replace("=calico", f"={folder}"))
    env = Collection.lay_out(tmp_path / "collections").env

    def run_export(*more):
        return run_playbook(name, inventory, args=[*options, *more], env=env).ok().find("a file for each")[0].result

    assert len(run_export("--check")["written"]) == 4
    assert not folder.exists()
    run_export()
    peer = folder / "bgppeers/rack-a.yaml"
    assert peer.read_text() == shown

    peer.write_bytes(shown.replace("\n", "\r\n").encode())
    (folder / "bgppeers/copy.yaml").write_text(shown.replace("name: rack-a", "name: rack-b").replace("2.1", "2.2"))
    (folder / "ipreservations/by-hand.yaml").write_text(yaml.dump(resource("IPReservation", "by-hand")))
    etcd.delete("IPReservation", "gone")
    etcd.delete("NetworkSet", "gone", "web")
    before = snapshot(folder)
    result = run_export("--diff")
    assert (result["written"], result["removed"]) == ([], ["ipreservations/gone.yaml", "networksets/web/gone.yaml"])
    assert snapshot(folder) == {name: time for name, time in before.items() if "gone" not in name}
    assert not (folder / "networksets").exists()
    assert not run_export()["changed"]

    (tmp_path / "site.yml").write_text(playbook)
    env |= etcd.calicoctl_env
    run_playbook(tmp_path / "site.yml", env=env).ok(changed=True)
    assert etcd.names("BGPPeer") == ["rack-a", "rack-b"]
    peer.unlink()
    run_playbook(tmp_path / "site.yml", env=env).ok(changed=True)
    assert etcd.names("BGPPeer") == ["rack-b"]


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_the_round_trip_on_other_releases_of_ansible(etcd, tmp_path, release):
    etcd.put(resource("BGPPeer", "peer", annotations={"note": "{{ not_a_template }}"}))
    etcd.put(resource("BGPPeer", "by-hand"))
    folder = tmp_path / "calico"
    (folder / "bgppeers").mkdir(parents=True)
    (folder / "bgppeers/by-hand.yaml").write_text(yaml.dump(resource("BGPPeer", "by-hand")))
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": {"calico_connection": etcd.connection, "calico_export_dest": str(folder)},
        "roles": ["calico_export"],
        "tasks": [{"calico_resource": {"src": ["{{ calico_export_dest }}"], **etcd.connection}}],
    }

    run = run_playbook([play], program=ansible_program(release), args=["--diff"], env={"ANSIBLE_PIPELINING": "0"}).ok()

    assert "is not from an export" in " ".join(run.output.split())
    assert run.find("a file for each")[0].result["written"] == ["bgppeers/peer.yaml"]
    assert [outcome["action"] for outcome in run.tasks[-1].result["outcomes"]] == ["unchanged"] * 2


def test_the_roles_example_keeps_the_files_of_what_it_no_longer_selects(etcd, tmp_path):
    """They have an owner by now, whose next run would prune them."""
    specs = yaml.safe_load((ROOT / "roles/calico_export/meta/argument_specs.yml").read_text())
    (play,) = yaml.safe_load(specs["argument_specs"]["main"]["examples"].replace("tortie.calico.calico", "calico"))
    play |= {"hosts": "localhost", "become": False, "vars": {"calico_connection": etcd.connection}}
    (tmp_path / "site.yml").write_text(yaml.dump([play]))

    def run_export():
        result = run_playbook(tmp_path / "site.yml").ok().find("a file for each")[0].result
        return result["written"], result["removed"]

    for name in ("adopted", "gone"):
        etcd.put(resource("BGPPeer", name))
    etcd.put(resource("BGPPeer", "theirs", labels={"tortie.calico/owner": "hand"}))
    assert run_export() == (["bgppeers/adopted.yaml", "bgppeers/gone.yaml"], [])

    etcd.put(resource("BGPPeer", "adopted", {"asNumber": 1}, labels={"tortie.calico/owner": "git"}))
    etcd.put(resource("BGPPeer", "new"))
    etcd.delete("BGPPeer", "gone")
    assert run_export() == (["bgppeers/new.yaml"], ["bgppeers/gone.yaml"])


def test_a_check_for_drift_fails_without_a_cluster(tmp_path):
    variables = {"calico_export_dest": str(tmp_path), "kube_config_dir": str(tmp_path), "calico_datastore": "kdd"}
    play = {"hosts": "localhost", "gather_facts": False, "vars": variables, "roles": ["calico_export"]}

    run = run_playbook([play], args=["--check"])

    assert run.tasks[-1].result["error_kind"] == "config", run.output


@pytest.mark.parametrize("release", ["v3.27.5", "v3.29.3", "v3.30.4", "v3.32.1"])
def test_an_export_suits_the_release_that_it_came_from(etcd, release):
    etcd.install_calico(release)
    definition = [
        resource("IPPool", "pool", {"cidr": "10.77.0.0/24"}),
        resource("BGPConfiguration", "default"),
        resource("FelixConfiguration", "default"),
        resource("IPAMConfiguration", "default"),
        resource("KubeControllersConfiguration", "default", {"controllers": {"node": {}}}),
        resource("GlobalNetworkPolicy", "plain", {"ingress": [RULE]}),
    ]
    etcd.run("calico_resource", definition=definition, on_harm="ignore").ok(changed=True)

    task = {"src": carried(export(etcd)["files"]), "state": "replaced"}

    assert run_module("calico_validate", **task, calico_version=release).ok()["checked"] == len(definition)
    etcd.run("calico_resource", **task).ok(changed=False)
