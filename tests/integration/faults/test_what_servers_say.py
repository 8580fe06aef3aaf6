"""Warnings, refusals and damaged data reach the user as what they are."""

import json
import time

import pytest

from lab import crds, faults, operations, resource, run_module

BLOCK = "198-51-100-0-26"


def test_the_api_servers_warnings_are_passed_on(own_lab):
    store = own_lab.kubernetes(crds.NONE)
    crd = crds.minimal("BGPPeer", "crd.projectcalico.org/v1")
    crd["spec"]["versions"][0] |= {"deprecated": True, "deprecationWarning": 'use "v3", see C:\\docs'}
    store.server.install([crd])
    result = operations.WRITES["create"].run(store.connection).ok(changed=True)
    assert result["warnings"] == ['The API server warns: use "v3", see C:\\docs']


def test_a_create_in_a_missing_namespace_is_not_retried_as_a_conflict(kube, front_for):
    # No kind that the modules write has a namespace, so a peer gets the server's own answer about a NetworkSet.
    stray = resource("NetworkSet", "a") | {"apiVersion": kube.api_version}
    real = kube.client.call("POST", kube.path("NetworkSet", "", "ghost"), stray)
    front = front_for(kube)
    front.inject(faults.reply(real.status, real.body), faults.writes)
    operations.WRITES["create"].run(front.connection, timeout=5).failure("not_found", "namespace")
    assert len(front.writes) == 1


def test_a_healthy_server_is_not_blamed_when_the_timeout_runs_out(store, front_for):
    front = front_for(store)
    page = faults.endless_pages(lambda number: resource("BGPPeer", f"peer-{number:06}", resourceVersion="1"))
    front.inject(faults.preceded_by(lambda: time.sleep(0.2), page), faults.reads)
    result = operations.READS["list"].run(front.connection, timeout=3)
    result.failure("timeout", "the timeout of 3 s ran out", "Raise timeout").within(3)
    assert "hung" not in result["msg"]


@pytest.fixture(params=["etcd", "kube"])
def with_damaged_block(request):
    if request.param == "etcd":
        store = request.getfixturevalue("etcd")
        store.gateway.put("/calico/ipam/v2/assignment/ipv4/block/198.51.100.0-26", b'{"allocations": [0, nu')
    else:
        store = request.getfixturevalue("kube")
        # Underneath the API server, whose schema would refuse it.
        block = resource("IPAMBlock", BLOCK, {"cidr": "198.51.100.0/26"}) | {"apiVersion": store.api_version}
        group = store.api_version.split("/")[0]
        store.storage.put(f"/registry/{group}/ipamblocks/{BLOCK}", json.dumps(block).encode())
    return store


def test_a_damaged_ipam_block_does_not_read_as_empty(with_damaged_block):
    store = with_damaged_block
    listed = store.run("calico_resource_info", kind="IPAMBlock").ok()
    assert listed["resources"] == []
    assert f"IPAMBlock {BLOCK} is left out" in listed.warnings
    store.run("calico_resource_info", kind="IPAMBlock", name=BLOCK).failure("protocol", "damaged")


def test_a_damaged_ipam_block_counts_as_in_use(with_damaged_block):
    pool = resource("IPPool", "pool", {"cidr": "198.51.100.0/24", "blockSize": 28})
    run_module("calico_resource", definition=pool, **with_damaged_block.connection).failure("invalid_argument", "block")
