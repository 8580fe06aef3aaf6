"""`src`, `namespace`, `owner` and `prune` on real datastores."""

import json
import os
import re

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from lab import ROOT, faults, ipam_sample, resource, run_module, run_playbook
from lab.modules import carried

OWNER = "tortie.calico/owner"
PRUNING = {"owner": "git", "prune": True}
KEPT = resource("IPReservation", "kept", {"reservedCIDRs": ["10.9.0.0/30"]})
SPARE_POOL = {"cidr": "10.77.0.0/24", "blockSize": 26}


def owned(kind, name, spec=None, owner="git", **metadata):
    return resource(kind, name, spec, labels={OWNER: owner}, **metadata)


def actions(result):
    return [f"{outcome['action']} {outcome['name']}" for outcome in result["outcomes"]]


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else yaml.safe_dump(content).encode())


def play(store, *arguments, **keywords):
    tasks = [{"calico_resource": store.connection | each, "ignore_errors": True} for each in arguments]
    return [{"hosts": "localhost", "gather_facts": False, "tasks": tasks, **keywords}]


def test_pruning_deletes_only_the_owners_objects_and_can_be_undone(store):
    store.install_calico()
    store.add_node("n1")
    for each in (owned("BGPPeer", "old"), owned("BGPPeer", "theirs", owner="hand"), resource("BGPPeer", "nobodys")):
        store.put(each)
    store.put(owned("NetworkSet", "old-set", namespace="web"))
    store.put(owned("IPPool", "empty", SPARE_POOL))
    node = resource("Node", "n1", labels={"rack": "a"})
    task = {"definition": [KEPT, node, resource("IPAMConfiguration", "default", {"strictAffinity": True})], **PRUNING}
    before = store.versions()

    predicted = store.run("calico_resource", **task, check_mode=True).ok(changed=True)
    assert store.versions() == before
    done = store.run("calico_resource", **task).ok(changed=True)

    assert actions(predicted) == actions(done)
    assert actions(done)[:3] == ["created kept", "updated n1", "created default"]
    assert sorted(actions(done)[3:]) == ["deleted empty", "deleted old", "deleted old-set"]
    assert store.names("BGPPeer") == ["nobodys", "theirs"]
    assert store.get("IPReservation", "kept")["metadata"]["labels"] == {OWNER: "git"}
    assert OWNER not in store.get("Node", "n1")["metadata"]["labels"]
    after = store.versions()
    store.run("calico_resource", **task).ok(changed=False)
    assert store.versions() == after
    store.run("calico_resource", definition=done["previous"]).ok(changed=True)
    assert store.get("NetworkSet", "old-set", "web")


def test_a_pool_in_use_stays_even_with_force_and_the_rest_is_pruned(store):
    ipam_sample.fill(store)
    store.put(owned("IPPool", "default-pool", ipam_sample.POOLS["default-pool"]))
    store.put(owned("IPPool", "empty", SPARE_POOL))
    before = store.version("IPPool", "default-pool")

    result = store.run("calico_resource", definition=KEPT, force=True, **PRUNING).ok(changed=True)

    assert actions(result) == ["created kept", "deleted empty", "skipped default-pool"]
    assert "IPPool default-pool is not pruned: it still has" in result.warnings
    assert store.version("IPPool", "default-pool") == before
    store.run("calico_resource", definition=KEPT, **PRUNING).ok(changed=False)


@pytest.mark.parametrize(("kind", "spec"), [("BGPPeer", {}), ("IPPool", SPARE_POOL)])
def test_an_object_that_is_handed_over_just_before_its_deletion_stays(store, front_for, kind, spec):
    store.put(owned("IPReservation", "kept", KEPT["spec"]))
    store.put(owned(kind, "old", spec))
    front = front_for(store)
    front.inject(faults.preceded_by(lambda: store.put(owned(kind, "old", spec, owner="hand"))), faults.writes, times=1)

    result = store.run("calico_resource", definition=KEPT, **PRUNING, **front.connection).ok()

    assert actions(result) == ["unchanged kept", "skipped old"]
    assert store.get(kind, "old")["spec"] == spec


@pytest.mark.parametrize("release", ["v3.28.2", "v3.31.5", "v3.32.1"])
def test_a_policy_is_not_pruned_under_its_other_spelling(store, release):
    store.install_calico(release)
    store.put(owned("GlobalNetworkPolicy", "default.a", {"tier": "default"} if release > "v3.29" else {}))
    store.put(owned("GlobalNetworkPolicy", "default.old"))

    for name in ("a",) if release < "v3.29" else ("a", "default.a", "a"):
        store.run("calico_resource", definition=resource("GlobalNetworkPolicy", name), **PRUNING).ok()
        # From v3.32 the spellings may name two policies, and then one replaces the other.
        assert store.names("GlobalNetworkPolicy") in (["default.a"], [name] if release >= "v3.32" else ["default.a"])


def test_pruning_that_would_lock_out_is_refused_before_any_write(etcd):
    etcd.install_calico()
    etcd.add_node("n1")
    endpoint = resource("HostEndpoint", "n1", {"node": "n1", "interfaceName": "*"})
    allow = {"selector": "all()", "ingress": [{"action": "Allow"}], "egress": [{"action": "Allow"}]}
    terms = {"keep_open": [{"protocol": "TCP", "port": 8443, "source": "198.51.100.7"}], **PRUNING}
    etcd.run("calico_resource", definition=[endpoint, resource("GlobalNetworkPolicy", "allow", allow)], **terms).ok()
    before = etcd.versions()

    etcd.run("calico_resource", definition=[KEPT, endpoint], **terms).failure("harmful", "lockout", "8443")

    assert etcd.versions() == before
    assert actions(etcd.run("calico_resource", definition=KEPT, **terms).ok())[1:] == ["deleted n1", "deleted allow"]


def test_a_kind_without_a_crd_has_nothing_to_prune_and_a_forbidden_one_fails(kube, front_for):
    kube.put(owned("BGPPeer", "old"))
    front = front_for(kube)
    task = {"definition": KEPT, **PRUNING, **front.connection}
    front.inject(faults.status(403), lambda request: "/tiers" in request.path, times=1)
    front.inject(faults.reply(404, b"404 page not found", "text/plain"), lambda request: "/staged" in request.path)
    before = kube.versions()

    kube.run("calico_resource", **task).failure("forbidden", "Tier list, to prune")

    assert kube.versions() == before
    assert actions(kube.run("calico_resource", **task).ok()) == ["created kept", "deleted old"]


def test_another_owners_object_is_taken_over_only_on_request(store):
    store.put(owned("BGPPeer", "p", owner="hand"))
    task = {"definition": [KEPT, resource("BGPPeer", "p")], "owner": "git"}
    before = store.versions()

    for state in ("present", "absent"):
        store.run("calico_resource", **task, state=state).failure(
            "invalid_argument", "BGPPeer p", "'hand'", "take_over"
        )

    assert store.versions() == before
    store.run("calico_resource", **task, take_over=True).ok(changed=True)
    assert store.get("BGPPeer", "p")["metadata"]["labels"] == {OWNER: "git"}


def test_namespace_places_objects_and_bounds_the_pruning(store):
    store.install_calico()
    for each in (*(owned("NetworkSet", "old", namespace=name) for name in ("web", "db")), owned("BGPPeer", "p")):
        store.put(each)
    definition = [resource("NetworkSet", "new"), resource("NetworkSet", "named", namespace="db")]

    result = store.run("calico_resource", definition=definition, namespace="web", **PRUNING).ok(changed=True)

    assert actions(result) == ["created new", "created named", "deleted old"]
    assert [outcome["namespace"] for outcome in result["outcomes"]] == ["web", "db", "web"]
    assert "never one like NetworkSet db/named" in result.warnings
    store.run("calico_resource", kind="NetworkSet", name="old", namespace="db", state="absent").ok(changed=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"definition": [], **PRUNING}, "holds no object"),
        ({"definition": {"kind": "List", "items": []}, **PRUNING}, "holds no object"),
        ({"definition": resource("Node", "n1"), **PRUNING}, "holds no object that can have an owner"),
        ({"definition": KEPT, "state": "patched", **PRUNING}, "state: patched"),
        ({"definition": KEPT, "prune": True}, "prune needs owner"),
        ({"definition": KEPT, "state": "absent", **PRUNING}, "state: absent"),
        ({"kind": "BGPPeer", "name": "a", **PRUNING}, "with name"),
        ({"definition": KEPT, "owner": ""}, "blank"),
        ({"definition": KEPT, "owner": "a' || all() || 'b"}, "label"),
        ({"definition": KEPT, "namespace": "../a"}, "namespace"),
        ({"definition": KEPT, "src": []}, "either"),
        ({"src": "calico"}, "action plugin"),
    ],
)
def test_bad_options_are_refused(etcd, arguments, words):
    etcd.put(owned("BGPPeer", "p"))
    before = etcd.versions()
    etcd.run("calico_resource", **arguments).failure("invalid_argument", words)
    assert etcd.versions() == before


def test_src_reads_a_roles_folder_however_it_was_saved_and_in_a_safe_order(etcd, tmp_path):
    etcd.install_calico()
    etcd.add_node("n1")
    peer = resource("BGPPeer", "peer", {"filters": ["filter"]}, annotations={"note": "{{ not_a_template }}"})
    policy = resource("GlobalNetworkPolicy", "tier.policy", {"tier": "tier"})
    vault = VaultLib([("default", VaultSecret(b"sesame"))])
    files = {
        "a/deep/peer.JSON": json.dumps(peer).encode("utf-16"),
        "b.Yml": b"\xef\xbb\xbf" + yaml.safe_dump_all([policy, resource("Node", "n1")]).replace("\n", "\r\n").encode(),
        "c.yaml": vault.encrypt(yaml.safe_dump(resource("BGPFilter", "filter"))),
        "d.yaml": resource("Tier", "tier", {"order": 5}),
        **dict.fromkeys((".hidden.yaml", ".git/a.yaml", "README.md", "b.yaml~"), b"kind: ["),
    }
    save(tmp_path / "roles/net/files/calico", files)
    (tmp_path / "roles/net/files/calico/a/loop").symlink_to(".")
    tasks = play(
        etcd, {"src": "calico", "state": "replaced"}, {"src": ["calico/a", "calico/c.yaml"], "state": "absent"}
    )
    save(tmp_path, {"roles/net/tasks/main.yml": tasks[0]["tasks"], "password": b"sesame"})

    run = run_playbook(
        [{"hosts": "localhost", "gather_facts": False, "roles": [str(tmp_path / "roles/net")]}],
        args=[f"--vault-password-file={tmp_path}/password"],
    )

    made, deleted = (task.result for task in run.ok().tasks)
    order = [outcome["name"] for outcome in made["outcomes"]]
    assert sorted(order) == ["filter", "n1", "peer", "tier", "tier.policy"], made
    assert order.index("filter") < order.index("peer")
    assert order.index("tier") < order.index("tier.policy")
    assert made["resources"][order.index("peer")]["metadata"]["annotations"] == peer["metadata"]["annotations"]
    assert actions(deleted) == ["deleted peer", "deleted filter"], deleted


def test_a_src_that_is_not_all_there_writes_and_prunes_nothing(etcd, tmp_path):
    etcd.put(owned("BGPPeer", "p"))
    good = {f"{folder}/good.yaml": KEPT for folder in ("link", "pipe", "vault", "large", "bad")}
    locked = VaultLib([("default", VaultSecret(b"sesame"))]).encrypt("[]")
    bad = {"bad/a.yaml": b"kind: [", "bad/b.yaml": resource("BGPPeer", "b", {"filters": ["none"]})}
    save(tmp_path, good | bad | {"empty/README.md": b"", "vault/a.yaml": locked, "large/a.yaml": b""})
    (tmp_path / "link/more").symlink_to("unmounted")
    os.mkfifo(tmp_path / "pipe/a.yaml")
    os.truncate(tmp_path / "large/a.yaml", 1 << 30)
    messages = {
        "empty": "holds no object",
        "missing": "Could not find",
        "link": "No such file.*link/more",
        "pipe": "pipe/a.yaml is neither a file nor a folder",
        "vault": "vault/a.yaml",
        "large": "limit of 20000 files or 10 MiB",
        "bad": r"bad/a.yaml is not valid YAML.*bad/b.yaml: BGPPeer b: spec.filters\[0\]",
    }
    (tmp_path / "submodule").mkdir()
    sources = [*(str(tmp_path / name) for name in messages), "", [f"{tmp_path}/bad/good.yaml", f"{tmp_path}/submodule"]]
    before = etcd.versions()

    run = run_playbook(play(etcd, *({"src": source, **PRUNING} for source in sources)))

    for task, message in zip(run.tasks, [*messages.values(), "blank", "submodule is an empty folder"], strict=True):
        assert task.result["error_kind"] == "invalid_argument"
        assert re.search(message, task.result["msg"], re.S)
    assert etcd.versions() == before


def test_the_plugin_and_the_module_have_the_same_limits():
    limits, plugin = (ROOT / "module_src/base/limits.hpp").read_text(), (ROOT / "plugins/plugin_utils/sources.py")
    mebibytes, files = re.search(r"source_bytes = (\d+) \* mebibyte;\n.*source_files = (.*);", limits).groups()
    assert f"MOST_BYTES = {mebibytes} * 1024 * 1024\nMOST_FILES = {files.replace(chr(39), '_')}\n" in plugin.read_text()


def test_manifests_that_lost_their_dashes_prune_nothing(etcd):
    etcd.put(owned("BGPPeer", "p"))
    joined = yaml.safe_dump(resource("BGPPeer", "p")) + yaml.safe_dump(KEPT)
    before = etcd.versions()

    for given in ({"definition": joined}, {"src": carried({"all.yaml": joined})}):
        etcd.run("calico_resource", **given, **PRUNING).failure("invalid_argument", "duplicate keys", "---")
        run_module("calico_validate", **given).failure("invalid_argument", "duplicate keys")
        assert "duplicate keys" in etcd.run("calico_resource", **given, check_mode=True).ok().warnings

    assert etcd.versions() == before


@pytest.mark.parametrize(
    ("kind", "spec"),
    [("GlobalNetworkSet", {}), ("NetworkSet", {}), ("HostEndpoint", {"node": "gateway", "interfaceName": "eth0"})],
)
def test_a_label_that_policy_selects_by_leaves_with_its_line_in_the_file(store, kind, spec):
    store.install_calico()
    namespace = "default" if kind == "NetworkSet" else ""

    def apply(labels, **options):
        definition = resource(kind, "x", spec, labels=labels)
        return store.run("calico_resource", definition=definition, on_harm="ignore", **options)

    def shown():
        return store.run("calico_resource_info", kind=kind).ok()["resources"][0]["metadata"]["labels"]

    apply({"trusted": "true", "site": "a"}, owner="git").ok(changed=True)
    apply({"site": "a"}).ok(changed=False)

    result = apply({"site": "a"}, state="replaced").ok(changed=True)

    assert shown() == store.get(kind, "x", namespace)["metadata"]["labels"] == {"site": "a", OWNER: "git"}
    apply({"site": "a"}, state="replaced").ok(changed=False)
    store.run("calico_resource", definition=result["previous"], on_harm="ignore").ok(changed=True)
    assert shown() == {"trusted": "true", "site": "a", OWNER: "git"}
    apply({OWNER: None, "site": "b"}, state="replaced").ok(changed=True)
    assert shown() == {"site": "b"}
