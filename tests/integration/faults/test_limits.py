"""Past a limit a module refuses quickly and clearly, and it does so within 256 MB."""

import json
import os

import pytest

from lab import faults, operations, resource, run_module
from lab.modules import Run

MIB = 2**20
CAP = ["prlimit", f"--as={256 * MIB}"]


def alias_bomb(leaf):
    lines = [f"a0: &a0 [{leaf}]"] + [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(lines)


def merge_bomb():
    lines = ["a0: &a0 {k: v}"] + [f"a{n}: &a{n} {{x: {{<<: *a{n - 1}}}, y: {{<<: *a{n - 1}}}}}" for n in range(1, 30)]
    return "\n".join(lines)


DOCUMENTS = {
    "deep JSON": lambda: '{"a":' * 200_000 + "1" + "}" * 200_000,
    "deep flow YAML": lambda: "a: " + "[" * 200_000,
    "deep block YAML": lambda: "- " * 200_000 + "x",
    "many JSON values": lambda: '{"a": [' + "{}," * 2_000_000 + "{}]}",
    "many YAML values": lambda: "a: [" + "x," * 2_000_000 + "]",
    "aliases of a small value": lambda: alias_bomb("x"),
    "aliases of a long text": lambda: alias_bomb("x" * MIB),
    "merge keys": merge_bomb,
}


def refused(result, kind):
    result.failure(kind, "limit").within(20)
    assert len(result["msg"]) < 3000


@pytest.mark.parametrize("case", DOCUMENTS)
def test_a_definition(etcd, case):
    refused(etcd.run("calico_resource", definition=DOCUMENTS[case](), prefix=CAP), "invalid_argument")


@pytest.mark.parametrize("option", ["kubeconfig", "calicoctl_config"])
@pytest.mark.parametrize("case", ["deep JSON", "deep flow YAML", "aliases of a small value", "aliases of a long text"])
def test_a_configuration_file(tmp_path, option, case):
    (tmp_path / "file").write_text(DOCUMENTS[case]())
    refused(run_module("calico_version_check", prefix=CAP, **{option: tmp_path / "file"}), "config")


def test_an_alias_that_contains_itself(etcd):
    etcd.run("calico_resource", definition="a: &a [*a]", prefix=CAP).failure("invalid_argument", "alias").at_once()


@pytest.mark.parametrize("case", ["deep JSON", "many JSON values", "large"])
def test_the_arguments(case):
    text = json.dumps({"name": "x" * 40 * MIB}) if case == "large" else DOCUMENTS[case]()
    refused(Run("calico_node", text.encode(), {}, CAP).result(), "invalid_argument")


@pytest.mark.parametrize("option", ["kubeconfig", "calicoctl_config", "ca_cert"])
def test_a_file_without_end_or_without_a_writer(etcd, tmp_path, option):
    rest = etcd.connection if option == "ca_cert" else {}
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(1024 * MIB)
    refused(run_module("calico_version_check", prefix=CAP, **{**rest, option: tmp_path / "huge"}), "config")
    os.mkfifo(tmp_path / "pipe")
    for path in ("/dev/zero", tmp_path / "pipe", tmp_path):
        result = run_module("calico_version_check", timeout=2, prefix=CAP, **{**rest, option: path})
        result.failure(("config", "tls", "timeout"), str(path)).within(2)


@pytest.mark.parametrize(
    "selector",
    ["(" * 20_000 + "all()" + ")" * 20_000, "!(" * 10_000 + "all()" + ")" * 10_000, " || ".join(["has(a)"] * 100_000)],
    ids=["parentheses", "negations", "long"],
)
def test_a_selector(etcd, selector):
    refused(etcd.run("calico_resource_info", kind="Node", selector=selector, prefix=CAP), "invalid_argument")


def test_the_number_of_endpoints(etcd):
    urls = [f"{etcd.url}/{number}" for number in range(1000)]
    refused(etcd.run("calico_wait_for_datastore", etcd_endpoints=urls, prefix=CAP), ("config", "invalid_argument"))


@pytest.mark.parametrize("case", ["endless", "deep JSON", "many JSON values"])
def test_a_reply(front, case):
    front.inject(faults.endless if case == "endless" else faults.reply(200, DOCUMENTS[case]().encode()), faults.reads)
    refused(operations.READS["list"].run(front.connection, prefix=CAP), "protocol")


@pytest.mark.parametrize("names", ["repeating", "new"])
def test_a_list_whose_pages_never_end(front, names):
    def peer(number):
        name = f"peer-{number:09}" if names == "new" else "peer"
        return resource("BGPPeer", name, operations.PEER, resourceVersion="1")

    front.inject(faults.endless_pages(peer), faults.reads)
    result = operations.READS["list"].run(front.connection, prefix=CAP)
    result.failure("protocol", "never ends", "limit").within(50)


def test_an_endless_reply_to_a_write_is_an_uncertain_write(front):
    front.inject(faults.applied_then(faults.endless), faults.writes)
    result = operations.WRITES["node"].run(front.connection, prefix=CAP).within(20)
    assert result["changed"]
    assert result.get("error_kind") in (None, "protocol")


def test_endless_replies_from_every_endpoint_at_once(etcd, front_for):
    fronts = [front_for(etcd) for _ in range(9)]
    for front in fronts:
        front.inject(faults.endless)
    connection = etcd.connection_via(*[front.url for front in fronts])
    run_module("calico_wait_for_datastore", prefix=CAP, **connection).failure("protocol", "limit")


def test_endless_replies_to_overlapping_reads_stay_below_the_cap_without_being_held_to_it(kube, front_for, tmp_path):
    front = front_for(kube)
    front.inject(faults.endless, faults.reads)
    batch = [resource("BGPPeer", f"peer-{number}", operations.PEER) for number in range(90)]
    measured = ["time", "--quiet", "--format=%M", f"--output={tmp_path / 'kibibytes'}"]
    refused(run_module("calico_resource", definition=batch, prefix=measured, **front.connection), "protocol")
    assert int((tmp_path / "kibibytes").read_text()) * 1024 < 256 * MIB


def test_what_users_bring_is_well_inside_the_limits(store):
    store.add_node("node-4999")
    selector = "kubernetes.io/hostname in {" + ", ".join(f"'node-{number}'" for number in range(5000)) + "}"
    assert store.run("calico_resource_info", kind="Node", selector=selector, prefix=CAP).ok().names == ["node-4999"]

    nets = [f"198.18.{number // 250}.{number % 250}/32" for number in range(20_000)]
    store.run("calico_resource", definition=resource("IPReservation", "big", {"reservedCIDRs": nets}), prefix=CAP).ok()
    assert store.get("IPReservation", "big")["spec"]["reservedCIDRs"] == nets


def test_a_list_of_objects_too_large_for_one_page_still_arrives(store):
    nets = [f"198.18.{number // 250}.{number % 250}/32" for number in range(10_000)]
    names = [f"set-{number:02}" for number in range(60)]
    for name in names:
        store.put(resource("GlobalNetworkSet", name, {"nets": nets}, labels={"name": name}))
    result = store.run("calico_resource_info", kind="GlobalNetworkSet", selector="name ends with '9'", prefix=CAP)
    assert result.ok().names == names[9::10]


@pytest.mark.parametrize("endpoints", [1, 3])
def test_a_page_larger_than_the_reply_limit_is_asked_for_in_smaller_ones(etcd, front_for, endpoints):
    names = [f"set-{number:02}" for number in range(40)]
    for name in names:
        etcd.put(resource("GlobalNetworkSet", name, labels={"name": name}, annotations={"note": "x" * MIB}))
    urls = [etcd.url, *(front_for(etcd).url for _ in range(endpoints - 1))]
    options = {"kind": "GlobalNetworkSet", "selector": "name == 'set-39'", **etcd.connection_via(*urls)}
    assert run_module("calico_resource_info", prefix=CAP, **options).ok().names == ["set-39"]
