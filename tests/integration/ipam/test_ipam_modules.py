import json

import pytest

from lab import faults, ipam_objects, ipam_sample, resource, run_module
from lab.allocator import Allocator, Pods, allocated, assert_consistent, pod_notes
from lab.ipam_objects import AFFINITY, BLOCK
from lab.ipam_sample import BORROWED, LOST, W3_TUNNELS

LEAKS = [LOST[0], W3_TUNNELS[0], LOST[1], W3_TUNNELS[1]]


def converge(store, module, *same, **arguments):
    """Check mode writes nothing and foretells the run, and a second run writes nothing."""
    before = store.versions()
    foretold = store.run(module, **arguments, check_mode=True, diff=True).ok(changed=True)
    assert store.versions() == before
    result = store.run(module, **arguments, diff=True).ok(changed=True)
    assert [foretold[key] for key in (*same, "diff")] == [result[key] for key in (*same, "diff")]
    after = store.versions()
    store.run(module, **arguments).ok(changed=False)
    assert store.versions() == after
    assert_consistent(store)
    return result


def test_the_report_counts_and_finds_the_leaks(every_form):
    result = every_form.run("calico_ipam_info").ok(changed=False)

    use = {"in_use": 6, "free": 4090, "blocks": 3, "free_blocks": 509}
    assert result["pools"][0] == {"name": "default-pool", "cidr": "10.233.64.0/20", "disabled": False, **use}
    assert result["nodes"][1] == {"name": "w2", "blocks": 2, "in_use": 4, "borrowed": 1}
    assert [leak["address"] for leak in result["leaks"]] == LEAKS
    assert [each["code"] for each in result["findings"]] == ["leaked_address", "borrowed_address", "orphaned_block"]
    assert result["owners_from"] == ("workload_endpoints" if every_form.type == "etcdv3" else "pods")

    (holder,) = every_form.run("calico_ipam_info", address=BORROWED).ok()["holders"]
    assert (holder["namespace"], holder["pod"], holder["node"], holder["leaked"]) == ("shop", "borrower", "w2", False)
    assert len(every_form.run("calico_ipam_info", pool="default-pool-ipv6").ok()["leaks"]) == 2
    every_form.run("calico_ipam_info", pool="default-poll").failure("not_found", "'default-pool'")


def test_leaks_are_freed_and_a_gone_node_is_removed(every_form):
    store, before = every_form, allocated(every_form)
    kept = store.run("calico_ipam_release", addresses=[BORROWED, "10.233.70.1"]).ok(changed=False)["kept"]
    assert kept == [{"address": BORROWED, "msg": "It is in use: it belongs to pod shop/borrower on w2."}]

    assert converge(store, "calico_ipam_release", "released", addresses=[LOST[1].upper()])["released"] == [LOST[1]]
    store.put(resource("BGPPeer", "of-w3", {"node": "w3", "peerIP": "203.0.113.1", "asNumber": 65001}))
    store.put(resource("BGPPeer", "of-w2", {"node": "w2", "peerIP": "203.0.113.1", "asNumber": 65001}))
    store.put(resource("HostEndpoint", "w3-all", {"node": "w3", "interfaceName": "*"}))
    store.put(resource("FelixConfiguration", "node.w3"))
    removal = converge(store, "calico_node", "released", "removed", name="w3", state="absent")
    assert converge(store, "calico_ipam_release", "released", leaked=True)["released"] == [LOST[0]]

    assert removal["released"] == W3_TUNNELS
    kinds = ["BGPPeer", "BlockAffinity", "BlockAffinity", "FelixConfiguration", "HostEndpoint", "IPAMBlock"]
    assert sorted(each["kind"] for each in removal["removed"]) == kinds
    assert store.names("BGPPeer") == ["of-w2"]
    assert allocated(store) == {address: handle for address, handle in before.items() if address not in LEAKS}


def test_a_removal_is_reported_in_one_order_however_its_writes_land(sample):
    # Enough of both for the deletions to overlap. The guard puts the endpoint and the failsafe ports before the peers.
    peers = [f"of-w3-{number}" for number in range(10, 22)]
    for number, name in enumerate(peers, 1):
        sample.put(resource("BGPPeer", name, {"node": "w3", "peerIP": f"203.0.113.{number}", "asNumber": 65001}))
    sample.put(resource("HostEndpoint", "w3-all", {"node": "w3", "interfaceName": "*"}))
    sample.put(resource("FelixConfiguration", "node.w3", {"failsafeInboundHostPorts": []}))
    lent = [f"10.233.65.{first}/29" for first in range(104, 200, 8)]
    for number, cidr in enumerate(lent):
        Allocator(sample).allocate_in(cidr, f"k8s-pod-network.p{number}", pod_notes("w3", f"p{number}"))
        block = ipam_objects.read(sample, BLOCK, cidr)
        del block.spec["affinity"]
        assert ipam_objects.write(sample, block)
        assert ipam_objects.delete(sample, ipam_objects.read(sample, AFFINITY, f"w3 {cidr}"))

    result = converge(sample, "calico_node", "removed", name="w3", state="absent")

    objects = ["HostEndpoint w3-all", *(f"BGPPeer {name}" for name in peers), "FelixConfiguration node.w3"]
    affinities = ["BlockAffinity w3-10-233-64-16-29", "BlockAffinity w3-fd00-1--10-125"]
    blocks = [f"IPAMBlock {ipam_objects.Record(BLOCK, cidr, {}).kube_name}" for cidr in (*lent, "fd00:1::10/125")]
    assert [f"{each['kind']} {each['name']}" for each in result["removed"]] == [*objects, *affinities, *blocks]
    assert [each["before_header"] for each in result["diff"][:-2]] == objects
    assert result["diff"][-1]["before"].splitlines() == [*affinities, *blocks]


def test_a_removal_that_fails_shows_the_blocks_that_went(sample):
    block = ipam_objects.read(sample, BLOCK, "10.233.64.0/29")
    block.spec["allocations"][2] = 99
    assert ipam_objects.write(sample, block)

    result = sample.run("calico_node", name="w3", state="absent", diff=True)

    result.failure("protocol", "10-233-64-0-29", changed=True)
    gone = ["BlockAffinity w3-10-233-64-16-29", "BlockAffinity w3-fd00-1--10-125", "IPAMBlock fd00-1--10-125"]
    assert result["diff"][-1]["before"].splitlines() == gone
    assert [f"{each['kind']} {each['name']}" for each in result["removed"]] == gone


def test_a_live_node_is_removed_only_by_force_and_never_from_kubernetes(sample):
    before = sample.versions()
    cause = "shop/borrower" if sample.type == "etcdv3" else "Kubernetes Node w2"
    sample.run("calico_node", name="w2", state="absent").failure("in_use", cause, "force")
    sample.run("calico_node", name="w2", state="absent", as_number=1).failure("invalid_argument", "as_number")
    assert sample.versions() == before

    assert BORROWED in converge(sample, "calico_node", "released", name="w2", state="absent", force=True)["released"]

    assert sample.names("Node") == (["w1"] if sample.type == "etcdv3" else ["w1", "w2"])
    assert sample.type != "etcdv3" or sample.names("WorkloadEndpoint") == ["web"]


def test_beside_etcd_the_pods_decide(etcd, kube):
    ipam_sample.fill(etcd, pods_in=kube)
    beside = {"kubeconfig": kube.kubeconfigs["admin"]}
    result = etcd.run("calico_ipam_info", **beside).ok()
    assert (result["owners_from"], [leak["address"] for leak in result["leaks"]]) == ("pods", LEAKS)
    etcd.run("calico_node", name="w2", state="absent", **beside).failure("in_use", "Kubernetes Node w2")

    kube.delete("Node", "w2")
    assert {"kind": "Node", "name": "w2"} in etcd.run("calico_node", name="w2", state="absent", **beside).ok()[
        "removed"
    ]

    kube.reset()
    kube.add_node("of-another-cluster")
    etcd.run("calico_ipam_release", leaked=True, **beside).failure("config", "Check kubeconfig")


@pytest.mark.parametrize("listing", ["pods", "nodes"])
def test_nothing_is_freed_while_the_owners_cannot_be_read(kube, front_for, listing):
    ipam_sample.fill(kube)
    before, front = kube.versions(), front_for(kube)
    front.inject(faults.status(403, f"{listing} is forbidden"), lambda request: f"/{listing}?" in request.path)
    run_module("calico_ipam_release", leaked=True, **front.connection).failure("forbidden", listing)
    assert kube.versions() == before


def test_a_load_balancers_address_lasts_as_long_as_its_service(kube):
    ipam_sample.fill(kube)
    service = {"metadata": {"name": "front"}, "spec": {"clusterIP": "None"}}
    kube.client.call("POST", "/api/v1/namespaces/shop/services", service)
    for name in ("front", "deleted"):
        Allocator(kube).allocate_in("10.233.64.8/29", f"lb-{name}", {"namespace": "shop", "service": name})
    leaks = kube.run("calico_ipam_info").ok()["leaks"]
    assert [leak["handle"] for leak in leaks if leak["use"] == "load_balancer"] == ["lb-deleted"]


def test_a_pool_is_deleted_once_it_is_empty(every_form):
    store, absent = every_form, {"kind": "IPPool", "name": "default-pool-ipv6", "state": "absent"}
    before = store.versions()
    for check_mode in (True, False):
        store.run("calico_resource", **absent, check_mode=check_mode).failure("in_use", "pod shop/web on w1")
    assert store.versions() == before
    ipv6 = [address for address in allocated(store) if ":" in address]
    store.run("calico_ipam_release", addresses=ipv6, force=True).ok(changed=True)

    result = converge(store, "calico_resource", "previous", **absent)

    assert "disabled" not in result["previous"][0]["spec"]
    assert store.names("IPPool") == ["default-pool"]
    assert not any(":" in name for kind in (BLOCK, AFFINITY) for name in ipam_objects.records(store, kind))


def test_force_deletes_a_pool_and_frees_no_address(sample):
    before = allocated(sample)
    absent = {"kind": "IPPool", "name": "default-pool", "state": "absent", "force": True}
    both = [resource("IPPool", name) for name in ipam_sample.POOLS]
    sample.put(resource("IPPool", "spare", {"cidr": "10.9.0.0/16", "vxlanMode": "Always", "nodeSelector": "has(x)"}))
    sample.run("calico_resource", definition=both, state="absent", force=True, on_harm="fail").failure("harmful")

    converge(sample, "calico_resource", **absent)

    assert allocated(sample) == before
    assert "block_outside_pools" in [each["code"] for each in sample.run("calico_ipam_info")["findings"]]


def test_a_damaged_block_is_left_alone_and_fails_the_release(sample):
    block = ipam_objects.read(sample, BLOCK, "10.233.64.0/29")
    block.spec["allocations"][2] = 99
    assert ipam_objects.write(sample, block)

    result = sample.run("calico_ipam_release", leaked=True).failure("protocol", "10-233-64-0-29", changed=True)

    assert result["released"] == LEAKS[1:]
    assert ipam_objects.read(sample, BLOCK, block.name).spec == block.spec


def test_an_address_that_is_taken_again_is_kept_even_by_force(sample, front_for):
    allocator, front = Allocator(sample), front_for(sample)
    allocator.allocate_in("10.233.64.0/29", "filler", pod_notes("w1", "web"), 5)

    def take_again():
        allocator.free("k8s-pod-network.lost")
        assert allocator.allocate_in("10.233.64.0/29", "k8s-pod-network.lost", pod_notes("w1", "lost")) == LOST[:1]

    front.inject(faults.preceded_by(take_again), faults.writes, times=1)
    result = run_module("calico_ipam_release", addresses=LOST[:1], force=True, **front.connection).ok(changed=False)

    assert result["kept"] == [{"address": LOST[0], "msg": "It was allocated again since it was read."}]
    assert_consistent(sample)


def test_the_ipam_configuration_is_written_in_each_form(every_form):
    store = every_form
    strict = resource(
        "IPAMConfiguration", "default", {"strictAffinity": True, "maxBlocksPerHost": 4}, labels={"a": "b"}
    )
    converge(store, "calico_resource", definition=strict)

    if store.type == "etcdv3":
        stored = json.loads(store.gateway.get("/calico/ipam/v2/config").value)
        assert stored == {"strict_affinity": True, "auto_allocate_blocks": True, "maxBlocksPerHost": 4}
    else:
        stored = store.raw("IPAMConfig" if store.api_version.startswith("crd.") else "IPAMConfiguration", "default")
        assert stored["spec"] == {"strictAffinity": True, "autoAllocateBlocks": True, "maxBlocksPerHost": 4}
    lax = resource("IPAMConfiguration", "default", {"strictAffinity": False})
    store.run("calico_resource", definition=lax).failure("invalid_argument", "maxBlocksPerHost")
    store.run("calico_resource", definition=resource("IPAMConfiguration", "x")).failure("invalid_argument", "default")


def test_bad_options_are_refused_before_connecting():
    for arguments, word in [
        ({}, "either"),
        ({"addresses": [], "leaked": True}, "either"),
        ({"addresses": ["10.0.0.0/24"]}, "single"),
        ({"leaked": True, "min_age": -1}, "min_age"),
    ]:
        run_module("calico_ipam_release", **arguments).failure("invalid_argument", word)
    run_module("calico_ipam_info", address="web").failure("invalid_argument", "'web'")


def test_data_that_calico_wrote(store, shared_dir):
    folder = shared_dir / "calico/ipam"
    if store.type == "etcdv3":
        for key, value in json.loads((folder / "etcd.json").read_text()).items():
            store.gateway.put(key, json.dumps(value).encode())
    else:
        Pods(store)
        for item in json.loads((folder / "kubernetes.json").read_text()):
            if item["kind"] == "Pod":
                path = "/api/v1/namespaces/shop/pods"
                made = store.client.call("POST", path, item).json()
                store.client.call(
                    "PUT", f"{path}/{made['metadata']['name']}/status", made | {"status": item["status"]}
                ).json()
            elif item["kind"] not in ("Namespace", "ServiceAccount"):
                store.put_raw(item)

    released = converge(store, "calico_ipam_release", leaked=True)["released"]
    converge(store, "calico_node", name="w3", state="absent")

    assert released == [
        "10.233.107.56",
        "10.233.126.90",
        *(f"fd85:ee78:d8a6:8607::1:{end}" for end in ("3e5a", "b6e0")),
    ]
    assert [each["code"] for each in store.run("calico_ipam_info")["findings"]] == ["borrowed_address"]
