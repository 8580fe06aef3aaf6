"""Objects on either side of the largest that a datastore takes."""

import pytest

from lab import operations, resource


@pytest.mark.parametrize("check_mode", [False, True])
def test_an_object_too_large_for_the_datastore_is_refused_before_any_write(store, check_mode):
    addresses = [f"2001:db8:aaaa:bbbb:cccc:dddd:{n >> 16:x}:{n & 0xFFFF:x}/128" for n in range(45_000)]
    batch = [
        resource("BGPPeer", "first", operations.PEER),
        resource("IPReservation", "huge", {"reservedCIDRs": addresses}),
    ]
    result = store.run("calico_resource", definition=batch, check_mode=check_mode)
    result.failure("rejected", "IPReservation huge", "Nothing was written")
    assert store.names("BGPPeer") == []


def assert_the_largest_that_passes_is_stored(store, filler, bytes_each):
    """Shrinks an object from 1.5 MiB until it is taken. No size may pass the check and then fail to be written."""
    lengths = iter(range(1536 * 1024 // bytes_each, 1532 * 1024 // bytes_each, -256 // bytes_each))
    for last, action in (("a", "created"), ("b", "updated")):
        for length in lengths:
            spec = {"logFilePath": filler * length + last}
            result = store.run("calico_resource", definition=resource("FelixConfiguration", "large", spec))
            if not result.get("failed"):
                break
            result.failure("rejected", "Nothing was written")
        assert result.ok()["outcomes"][0]["action"] == action
        assert store.get("FelixConfiguration", "large")["spec"]["logFilePath"] == spec["logFilePath"]


def test_the_largest_object_that_passes_the_check_is_stored(store):
    assert_the_largest_that_passes_is_stored(store, "x", 1)


def test_an_ampersand_counts_as_the_six_bytes_that_kubernetes_stores(kube):
    assert_the_largest_that_passes_is_stored(kube, "&", 6)


def test_a_reservation_just_below_the_limit_is_stored(store):
    """Kubernetes would repeat each address in managedFields, and leaves that out when it doesn't fit."""
    addresses = [f"2001:db8:aaaa:bbbb:cccc:dddd:1:{0x1000 + n:x}/128" for n in range(37_000)]
    store.run("calico_resource", definition=resource("IPReservation", "large", {"reservedCIDRs": addresses})).ok()
    assert store.get("IPReservation", "large")["spec"]["reservedCIDRs"] == addresses
