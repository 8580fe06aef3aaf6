"""The modules that exist for the roles: calico_host_info, calico_pool_check and calico_report."""

import json

import pytest

from lab import planted, resource, run_module

ON_ETCD = {"type": "calico", "etcd_endpoints": "https://127.0.0.1:1, https://127.0.0.2:1", "etcd_key_file": "/k"}
WANTED = {"name": "p", "ip_version": 4, "cidr": "10.0.0.0/16", "block_size": 26, "within": "10.0.0.0/8"}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"plugins": [ON_ETCD]}),
        json.dumps({"plugins": [{"type": "portmap"}, ON_ETCD]}),
        json.dumps(ON_ETCD),
        "\ufeff" + json.dumps({"plugins": [ON_ETCD]}, indent=1).replace("\n", "\r\n"),
    ],
)
def test_calicos_cni_configuration_is_found_among_other_files(tmp_path, text):
    (tmp_path / "00-multus.conf").write_text('{"type": "multus"}')
    (tmp_path / "05-calico.conflist.template").write_text('{"type": "calico"}')
    (tmp_path / "10-calico.conflist").write_text(text)
    cni = run_module("calico_host_info", cni_config_dir=str(tmp_path)).ok(changed=False)["cni"]
    assert (cni["file"], cni["datastore_type"]) == (str(tmp_path / "10-calico.conflist"), "etcdv3")
    assert cni["etcd_endpoints"] == ["https://127.0.0.1:1", "https://127.0.0.2:1"]


def test_a_broken_cni_file_is_a_warning_and_an_empty_file_does_not_exist(tmp_path):
    broken, empty = tmp_path / "10-calico.conflist", tmp_path / "empty"
    broken.write_text('{"k8s_auth_token": "' + planted())
    empty.touch()
    paths = [str(broken), str(empty), str(tmp_path / "absent")]
    result = run_module("calico_host_info", cni_config_dir=str(tmp_path), paths=paths).ok()
    assert (result["cni"], result["existing"], result["found"]) == ({}, [str(broken)], False)
    assert str(broken) in result["warnings"][0]


@pytest.mark.parametrize("key", ["api_key", "kubeconfig", "client_key"])
def test_a_candidate_cannot_carry_a_secret_into_the_result(tmp_path, key):
    candidates = [{"datastore_type": "kubernetes", key: f"{planted()}\n"}]
    run_module("calico_host_info", cni_config_dir=str(tmp_path), candidates=candidates).failure("invalid_argument", key)


@pytest.mark.parametrize(
    ("change", "stored", "expected"),
    [
        ({"cidr": "10.0.0.1/16", "block_size": "26", "ipip_mode": "Never"}, {"p": {"cidr": "10.0.0.0/16"}}, []),
        ({"within": "172.16.0.0/12"}, {"p": {"cidr": "10.0.0.0/16"}}, []),
        ({}, {"p": {"cidr": "10.0.0.0/17", "blockSize": 24}}, [("cidr", "10.0.0.0/17"), ("block_size", "24")]),
        ({}, {"p": {"cidr": "banana"}}, [("cidr", "banana")]),
        ({}, {"other": {"cidr": "10.0.1.0/24"}, "apart": {"cidr": "10.1.0.0/16"}}, [("name", "other")]),
        ({"within": "10.0.0.0/17"}, {}, [("cidr", "")]),
        ({"within": "10.0.0.0/17"}, None, []),
        ({"cidr": "fd00::/64", "block_size": 19}, None, [("cidr", ""), ("block_size", "")]),
    ],
)
def test_pools_are_compared_as_networks_after_calicos_defaults(change, stored, expected):
    pools = None if stored is None else [resource("IPPool", name, spec) for name, spec in stored.items()]
    result = run_module("calico_pool_check", pools=[WANTED | change], stored=pools).ok(changed=False)
    assert [(problem["key"], problem["stored"]) for problem in result["problems"]] == expected


def test_a_report_warns_and_fails_with_every_problem():
    assert run_module("calico_report", warnings=["a, b"]).ok(changed=False)["warnings"] == ["a, b"]
    run_module("calico_report", problems=["A.", "B."], error_kind="dns").failure("dns", "2 problems: (1) A. (2) B.")
