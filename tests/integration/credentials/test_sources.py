"""Where a connection comes from: options, calicoctl.cfg, the environment, ~/.kube/config."""

import json

import pytest

from lab import closed_url, operations, run_module
from lab.isolation import with_etc
from lab.kubeconfig import kubeconfig, save
from lab.proxy import Proxy


def calicoctl_cfg(**spec):
    return {"apiVersion": "projectcalico.org/v3", "kind": "CalicoAPIConfig", "metadata": None, "spec": spec}


def check(**options):
    return run_module("calico_version_check", **options)


def reached(result):
    return result.ok()["connection"]["endpoint"]


def files(pki, *names):
    return dict(zip(names, map(str, (pki.ca.cert, pki.admin.cert, pki.admin.key)), strict=True))


@pytest.mark.parametrize("prefix", ["", "CALICO_"])
@pytest.mark.parametrize("typed", [True, False])
def test_calicoctls_variables(store, prefix, typed):
    env = {prefix + name: value for name, value in store.calicoctl_env.items() if typed or name != "DATASTORE_TYPE"}
    assert check(env=env).ok()["connection"] == {
        "datastore_type": store.type,
        "endpoint": store.url,
        "source": "environment",
    } | ({"api_group": store.api_version} if store.type == "kubernetes" else {})


def test_calicoctls_kubernetes_variables_stand_alone_or_override_a_kubeconfig(kube, front_for, tmp_path):
    env = {"K8S_API_ENDPOINT": kube.url, **files(kube.pki, "K8S_CA_FILE", "K8S_CERT_FILE", "K8S_KEY_FILE")}
    assert reached(check(env=env)) == kube.url
    assert reached(check(env={**env, "K8S_CA_FILE": "", "K8S_INSECURE_SKIP_TLS_VERIFY": "true"})) == kube.url

    front = front_for(kube)
    config = kubeconfig(closed_url(), kube.pki.ca.cert, kube.pki.admin) | {"current-context": "gone"}
    env = {"KUBECONFIG": save(tmp_path / "config", config), "K8S_CURRENT_CONTEXT": "lab", "K8S_API_ENDPOINT": front.url}
    assert reached(check(env=env)) == front.url


def test_use_pod_cidr_gives_the_tunnel_address(kube):
    node = {"kind": "Node", "metadata": {"name": "node-1"}, "spec": {"podCIDR": "198.51.100.64/26"}}
    kube.put_raw(node)
    kube.edit_raw("Node", "node-1", lambda raw: raw["metadata"].update(annotations={"projectcalico.org/ASNumber": "1"}))
    result = operations.READS["get"].run({}, env={**kube.calicoctl_env, "USE_POD_CIDR": "true"}).ok()
    assert result["resources"][0]["spec"]["bgp"]["ipv4IPIPTunnelAddr"] == "198.51.100.65"


@pytest.mark.parametrize(
    "names", [("SSL_CA_CERT", "CERT_FILE", "KEY_FILE"), ("CA_CERT", "CLIENT_CERT", "CLIENT_KEY")], ids=["old", "new"]
)
def test_k8s_auth_certificates(kube, names):
    env = {"K8S_AUTH_HOST": kube.url, **files(kube.pki, *[f"K8S_AUTH_{name}" for name in names])}
    assert reached(check(env=env)) == kube.url


@pytest.mark.parametrize("verify", ["K8S_AUTH_VERIFY_SSL", "K8S_AUTH_VALIDATE_CERTS"])
def test_k8s_auth_token_and_verification(kube, verify):
    env = {"K8S_AUTH_HOST": kube.url, "K8S_AUTH_API_KEY": kube.tokens["worker"]}
    assert reached(check(env={**env, verify: "no"})) == kube.url
    check(env={**env, verify: "yes"}).failure(("tls", "config"))
    check(env={**env, verify: "perhaps"}).failure("config", verify)


def test_k8s_auth_kubeconfig_context_and_proxy(kube, tmp_path):
    config = kubeconfig(kube.url, kube.pki.ca.cert, kube.pki.admin) | {"current-context": "gone"}
    with Proxy(kube.url) as proxy:
        env = {"KUBECONFIG": save(tmp_path / "config", config), "CONTEXT": "lab", "PROXY": proxy.url}
        assert reached(check(env={f"K8S_AUTH_{name}": value for name, value in env.items()})) == kube.url
        assert proxy.tunnels


def test_k8s_auth_impersonation_is_never_ignored(kube):
    env = {"K8S_AUTH_KUBECONFIG": kube.kubeconfigs["admin"], "K8S_AUTH_IMPERSONATE_USER": "someone"}
    check(env=env).failure(("forbidden", "config", "unsupported"))


@pytest.mark.parametrize("form", ["files", "inline"])
def test_calicoctl_cfg_for_etcd(etcd, tmp_path, form):
    tls = files(etcd.pki, "etcdCACertFile", "etcdCertFile", "etcdKeyFile")
    if form == "inline":
        tls = {name.removesuffix("File"): (tmp_path / path).read_text() for name, path in tls.items()}
    path = save(tmp_path / "calicoctl.cfg", calicoctl_cfg(etcdEndpoints=f"{closed_url()},{etcd.url}", **tls))
    result = check(calicoctl_config=path)
    assert (reached(result), result["connection"]["source"]) == (etcd.url, path)


@pytest.mark.parametrize("form", ["kubeconfig", "inline", "certificate", "token", "insecure"])
def test_calicoctl_cfg_for_kubernetes(kube, tmp_path, form):
    endpoint = {"k8sAPIEndpoint": kube.url}
    specs = {
        "kubeconfig": {"kubeconfig": kube.kubeconfigs["admin"], "k8sCurrentContext": "lab", "k8sClientQPS": 5},
        "inline": {
            "kubeconfigInline": json.dumps(kubeconfig(kube.url, kube.pki.ca.cert, kube.pki.admin)),
            "k8sAPIEndpoint": closed_url(),  # an inline kubeconfig disables the overrides
        },
        "certificate": endpoint | files(kube.pki, "k8sCAFile", "k8sCertFile", "k8sKeyFile"),
        "token": endpoint | {"k8sCAFile": str(kube.pki.ca.cert), "k8sAPIToken": kube.tokens["worker"]},
        "insecure": endpoint | {"k8sInsecureSkipTLSVerify": True, "k8sAPIToken": kube.tokens["worker"]},
    }
    path = save(tmp_path / "calicoctl.cfg", calicoctl_cfg(datastoreType="kubernetes", **specs[form]))
    assert reached(check(calicoctl_config=path)) == kube.url


def test_the_first_source_that_names_a_datastore_wins(kube, front_for, tmp_path):
    order = ["options", "file", "calicoctl variables", "K8S_AUTH variables", "home"]
    urls = {source: front_for(kube).url for source in order}
    paths = {
        source: save(tmp_path / source / ".kube/config", kubeconfig(url, kube.pki.ca.cert, kube.pki.admin))
        for source, url in urls.items()
    }
    file = {"calico/calicoctl.cfg": json.dumps(calicoctl_cfg(datastoreType="kubernetes", kubeconfig=paths["file"]))}
    for position, winner in enumerate(order):
        present = order[position:]
        env = {"HOME": str(tmp_path / "home")}
        env |= {"KUBECONFIG": paths["calicoctl variables"]} if "calicoctl variables" in present else {}
        env |= {"K8S_AUTH_KUBECONFIG": paths["K8S_AUTH variables"]} if "K8S_AUTH variables" in present else {}
        prefix = with_etc(tmp_path / f"etc-{position}", file if "file" in present else {})
        result = check(kubeconfig=paths["options"] if "options" in present else None, env=env, prefix=prefix)
        assert reached(result) == urls[winner], winner
        if winner == "file":
            assert "/etc/calico/calicoctl.cfg" in result.warnings
            assert "KUBECONFIG" in result.warnings
        elif winner in ("options", "home"):
            assert not result.warnings


def test_sources_are_not_mixed(etcd):
    result = check(etcd_endpoints=etcd.url, ca_cert=etcd.pki.ca.cert, env=etcd.calicoctl_env)
    result.failure("tls", "client certificate")


def test_an_option_overrides_one_setting_of_another_source(etcd, kube, tmp_path):
    env = {**etcd.calicoctl_env, "ETCD_CA_CERT_FILE": str(tmp_path / "gone")}
    assert reached(check(ca_cert=etcd.pki.ca.cert, env=env)) == etcd.url
    assert reached(check(api_key=kube.tokens["worker"], env={"KUBECONFIG": kube.kubeconfigs["nobody"]})) == kube.url


def test_both_datastores_need_a_type_and_then_the_tls_options_are_etcds(etcd, kube):
    both = {**etcd.connection, "kubeconfig": kube.kubeconfigs["nobody"]}
    check(**both | {"datastore_type": None}).failure(("config", "invalid_argument"), "datastore_type")
    assert reached(check(**both)) == etcd.url
