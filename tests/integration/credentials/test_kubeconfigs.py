"""Kubeconfigs as people have them."""

import json
import subprocess
from pathlib import Path

import pytest
from kubeconfig_forms import ACCEPTED, REJECTED, write_forms

from lab import closed_url, crds, planted, run_module
from lab.front import Front
from lab.kubeconfig import kubeconfig, save
from lab.pki import EXPIRED
from lab.process import wait_until
from lab.proxy import Proxy
from lab.tools import find_tool


@pytest.fixture(scope="module")
def forms(kube_with, tmp_path_factory):
    kube = kube_with(crds.default_set())
    with Front(kube, prefix="/k8s/clusters/c-m-abc") as rancher, Proxy(kube.url) as proxy:
        yield write_forms(tmp_path_factory.mktemp("forms"), kube, rancher.url, proxy.url)


def list_nodes(**options):
    return run_module("calico_resource_info", **{"kind": "Node", **options})


def assert_identity(user, **options):
    list_nodes(name="node-1", **options).ok()
    list_nodes(**options).failure("forbidden", user)


def test_kubectl_gives_the_verdicts_that_these_tests_expect(forms, tmp_path):
    def kubectl_identity(paths):
        # The offline command goes first, so that kubectl never falls back to its default address.
        for words in ("config view --minify", "auth whoami -o jsonpath={.status.userInfo.username}"):
            command = [find_tool("kubectl"), *words.split()]
            env = {"KUBECONFIG": paths, "HOME": str(tmp_path)}
            done = subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=60, check=False)
            if done.returncode:
                return None
        return done.stdout

    assert (len(ACCEPTED), len(REJECTED)) == (36, 13)
    assert {form: kubectl_identity(paths) for form, paths in forms.items()} == ACCEPTED | dict.fromkeys(REJECTED)


@pytest.mark.parametrize("form", ACCEPTED)
def test_what_kubectl_accepts_works_as_the_same_identity(forms, form):
    assert_identity(ACCEPTED[form], kubeconfig=forms[form])


@pytest.mark.parametrize("form", REJECTED)
def test_what_kubectl_rejects_works_or_gets_its_cause_named(forms, form):
    user, word = REJECTED[form]
    result = list_nodes(kubeconfig=forms[form]).at_once()
    if word is None or (user and result["error_kind"] == "forbidden"):
        assert_identity(user, kubeconfig=forms[form])
    else:
        result.failure(("config", "tls", "unsupported"), word)


def test_a_path_list_may_be_a_list_or_a_variable(forms):
    assert_identity(ACCEPTED["list-split"], kubeconfig=forms["list-split"].split(":"))
    assert_identity(ACCEPTED["list-split"], env={"KUBECONFIG": forms["list-split"]})


@pytest.fixture
def config(kube):
    return kubeconfig(kube.url, kube.pki.ca.cert, kube.tokens["nobody"])


def cluster_of(config):
    return config["clusters"][0]["cluster"]


def test_context_picks_another_and_a_wrong_one_lists_the_real_ones(kube, config):
    config["users"].append({"name": "reader", "user": {"token": kube.tokens["node-reader"]}})
    config["contexts"].append({"name": "reading", "context": {"cluster": "lab", "user": "reader"}})
    assert_identity("node-reader", kubeconfig=config, context="reading")
    list_nodes(kubeconfig=config, context="raeding").failure("config", "raeding", "reading")


def test_impersonated_groups_uid_and_extras_are_sent(kube, front_for):
    front = front_for(kube)
    config = kubeconfig(front.url, kube.pki.ca.cert, kube.tokens["admin"])
    extra = {"example.com/scope": ["view"]}
    config["users"][0]["user"] |= {"as": "x", "as-uid": "7", "as-groups": ["system:masters"], "as-user-extra": extra}
    list_nodes(kubeconfig=config).ok()
    sent = {name.lower(): value for name, value in front.requests[-1].headers.items()}
    assert (sent["impersonate-uid"], sent["impersonate-extra-example.com%2fscope"]) == ("7", "view")


def test_tls_server_name_is_what_the_certificate_must_hold(kube, config, front_for):
    front = front_for(kube, certificate=kube.pki.issue("named", hosts=["api.lab.test"]))
    cluster_of(config).update({"server": front.url, "tls-server-name": "api.lab.test"})
    list_nodes(kubeconfig=config).failure("forbidden", "nobody")


def test_proxy_url_is_used_with_its_password_and_with_tls_server_name(kube, config):
    with Proxy(kube.url) as proxy:
        address = proxy.url.replace("//", f"//me:{planted()}@")
        cluster_of(config).update({"proxy-url": address, "tls-server-name": "localhost"})
        list_nodes(kubeconfig=config).failure("forbidden", "nobody")
        assert proxy.tunnels[0]["Proxy-Authorization"].startswith("Basic ")
    cluster_of(config)["proxy-url"] = closed_url().replace("https://", f"http://me:{planted()}@")
    list_nodes(kubeconfig=config, timeout=1).failure("connect", "proxy")


def test_an_expired_inline_certificate_is_named(kube, tmp_path):
    path = save(tmp_path / "admin.conf", kubeconfig(kube.url, kube.pki.ca.cert, kube.pki.issue("old", days=EXPIRED)))
    list_nodes(kubeconfig=path).failure("tls", path, "expired")


def test_inline_keys_never_touch_the_disk(kube):
    # With a file size limit of zero, writing a single byte to any file would kill it.
    list_nodes(prefix=["prlimit", "--fsize=0"], **kube.connection).ok()


def test_a_kubeconfigs_text_given_for_its_path_is_never_quoted(kube):
    for text in (Path(kube.kubeconfigs[identity]).read_text() for identity in ("admin", "worker")):
        assert list_nodes(name="node-1", kubeconfig=text).get("error_kind") in (None, "config", "invalid_argument")


def test_a_key_given_for_its_path_is_never_quoted(kube):
    result = list_nodes(**{**kube.connection_via(kube.url), "client_key": kube.pki.admin.key.read_text()})
    assert result.get("error_kind") in (None, "config", "invalid_argument")


class TestExecPlugin:
    @pytest.fixture
    def with_plugin(self, config, tmp_path):
        def run(script, settings=(), **options):
            (tmp_path / "plugin").write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
            (tmp_path / "plugin").chmod(0o700)
            plugin = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "./plugin", **dict(settings)}
            config["users"][0]["user"] = {"exec": plugin}
            return list_nodes(kubeconfig=save(tmp_path / "config", config), **options)

        return run

    def test_it_gets_its_arguments_unchanged_and_runs_once(self, kube, with_plugin, tmp_path):
        reply = {"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential"}
        reply["status"] = {"token": kube.tokens["admin"]}
        script = f"printf '%s\\n' \"$@\" >>args; echo \"$KUBERNETES_EXEC_INFO\" >info; echo '{json.dumps(reply)}'"
        arguments = ["two words", "$(touch ran)", "*", ""]
        with_plugin(script + "; echo chatter >&2", {"args": arguments, "provideClusterInfo": True}).ok()
        assert (tmp_path / "args").read_text().splitlines() == arguments
        assert json.loads((tmp_path / "info").read_text())["spec"]["cluster"]["server"] == kube.url

    def test_one_that_hangs_is_stopped_at_the_deadline(self, with_plugin, tmp_path):
        with_plugin("sleep 30 & echo $! >pid; wait", timeout=2).failure("timeout", "plugin").within(2)
        command = Path(f"/proc/{int((tmp_path / 'pid').read_text())}/cmdline")
        wait_until(lambda: not command.exists() or not command.read_text(), "the plugin's child to end", 10)

    @pytest.fixture
    def runs_printing(self, with_plugin, tmp_path):
        def run(*statuses):
            (tmp_path / "replies").write_text("".join(json.dumps({"status": each}) + "\n" for each in statuses))
            result = with_plugin('echo >>runs; head -n "$(wc -l <runs)" replies | tail -n 1', name="node-1")
            return result, len((tmp_path / "runs").read_text())

        return run

    def test_it_runs_again_after_a_401(self, kube, runs_printing):
        result, runs = runs_printing({"token": planted()}, {"token": kube.tokens["admin"]})
        assert (result.ok().names, runs) == ([], 2)

    def test_a_second_401_is_final(self, runs_printing):
        result, runs = runs_printing({"token": planted()})
        result.failure("auth", "plugin").at_once()
        assert runs == 2

    def test_it_runs_again_once_its_token_has_expired(self, kube, config, front_for, with_plugin):
        front = front_for(kube)
        cluster_of(config)["server"] = front.url
        lapsed = {"status": {"token": kube.tokens["worker"], "expirationTimestamp": "2020-01-01T00:00:00Z"}}
        fresh = {"status": {"token": kube.tokens["admin"], "expirationTimestamp": "2999-01-01T00:00:00Z"}}
        script = f"if [ -e ran ]; then echo '{json.dumps(fresh)}'; else touch ran; echo '{json.dumps(lapsed)}'; fi"
        with_plugin(script, kind="BGPPeer").ok()
        assert front.requests[-1].headers["Authorization"] == "Bearer " + kube.tokens["admin"]
