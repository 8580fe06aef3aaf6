"""A file as editors and other tools save it gives the same result as the clean one."""

import json

import pytest
import yaml

from lab import resource, run_module
from lab.kubeconfig import kubeconfig

RESAVINGS = {
    "CRLF": lambda document: yaml.safe_dump(document).replace("\n", "\r\n"),
    "BOM": lambda document: "\ufeff" + yaml.safe_dump(document),
    "BOM and CRLF JSON": lambda document: "\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n"),
    "compact JSON": lambda document: json.dumps(document, separators=(",", ":")),
    "JSON with tabs and escaped slashes": lambda document: json.dumps(document, indent="\t").replace("/", "\\/"),
    "flow style": lambda document: yaml.safe_dump(document, default_flow_style=True, width=40),
    "wide indent": lambda document: yaml.safe_dump(document, indent=6, sort_keys=False),
    "all quoted": lambda document: yaml.safe_dump(document, default_style='"', width=50),
    "markers and comments": lambda document: f"%YAML 1.1\n# é\n---\n{yaml.safe_dump(document)}...\n# end",
    "empty documents around": lambda document: f"---\n{yaml.safe_dump(document)}---\n\n",
    "trailing spaces": lambda document: yaml.safe_dump(document).replace(":\n", ":  \n\n").rstrip(),
}
FILE_RESAVINGS = {name: lambda document, how=how: how(document).encode() for name, how in RESAVINGS.items()} | {
    "UTF-16 from PowerShell": lambda document: RESAVINGS["CRLF"](document).encode("utf-16"),
    "UTF-16 big-endian JSON": lambda document: RESAVINGS["BOM and CRLF JSON"](document).encode("utf-16-be"),
}


@pytest.mark.parametrize("how", FILE_RESAVINGS)
def test_a_kubeconfig(kube, tmp_path, how):
    kube.install_calico()
    (tmp_path / "a file").write_bytes(FILE_RESAVINGS[how](kubeconfig(kube.url, kube.pki.ca.cert, kube.pki.admin)))
    assert run_module("calico_version_check", kubeconfig=tmp_path / "a file").ok()["installed"]


@pytest.mark.parametrize("how", FILE_RESAVINGS)
def test_a_calicoctl_cfg(etcd, pki, tmp_path, how):
    etcd.install_calico()
    tls = {"etcdCACert": pki.ca.cert, "etcdCert": pki.admin.cert, "etcdKey": pki.admin.key}
    spec = {"etcdEndpoints": etcd.url} | {name: path.read_text() for name, path in tls.items()}
    document = {"apiVersion": "projectcalico.org/v3", "kind": "CalicoAPIConfig", "spec": spec}
    (tmp_path / "a file").write_bytes(FILE_RESAVINGS[how](document))
    assert run_module("calico_version_check", calicoctl_config=tmp_path / "a file").ok()["installed"]


@pytest.mark.parametrize("how", RESAVINGS)
def test_a_definition(etcd, how):
    spec = {"cidr": "198.51.100.0/24", "blockSize": 27, "natOutgoing": True, "nodeSelector": "rack == 'a'"}
    pool = resource("IPPool", "pool", spec, labels={"on": "yes", "release": "1.10"}, annotations={"note": "é\nb"})
    etcd.run("calico_resource", definition=RESAVINGS[how](pool)).ok(changed=True)
    etcd.run("calico_resource", definition=pool, state="replaced").ok(changed=False)
    assert etcd.get("IPPool", "pool")["metadata"]["labels"] == pool["metadata"]["labels"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_token_with_the_line_ending_of_its_file(kube, ending):
    run_module(
        "calico_version_check", host=kube.url, ca_cert=kube.pki.ca.cert, api_key=kube.tokens["worker"] + ending
    ).ok()
