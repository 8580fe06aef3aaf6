"""The released executables, in a root folder that holds nothing but what each test puts there."""

import json
import os
import re
import shutil
import subprocess

import pytest

from lab import Result
from lab.tools import find_tool

ARCHITECTURES = ["x86_64", "aarch64"]
CA_BUNDLES = {
    "Debian and Flatcar": "etc/ssl/certs/ca-certificates.crt",
    "CentOS": "etc/pki/tls/certs/ca-bundle.crt",
    "SUSE": "etc/ssl/ca-bundle.pem",
}
FIPS_ONLY = """
config_diagnostics = 1
openssl_conf = init
[init]
providers = providers
alg_section = algorithms
[providers]
fips = fips
[fips]
activate = 1
[algorithms]
default_properties = fips=yes
"""


class Chroot:
    def __init__(self, folder, executable, architecture):
        self.folder = folder
        self.put("tortie", executable.read_bytes()).chmod(0o755)
        self.command = ["/tortie", "-"]
        if architecture != os.uname().machine:
            shutil.copy(find_tool(f"qemu-{architecture}-static"), folder / "qemu")
            self.command.insert(0, "/qemu")

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def options_for(self, store):
        files = {"ca_cert": store.pki.ca.cert, "client_cert": store.pki.admin.cert, "client_key": store.pki.admin.key}
        for option, source in files.items():
            self.put(option, source.read_bytes())
        return store.connection_via(store.url) | {option: f"/{option}" for option in files}

    def run(self, module, options, *, env=None, prefix=()):
        unshare = [find_tool("unshare"), *([] if os.geteuid() == 0 else ["--map-root-user"]), f"--root={self.folder}"]
        request = json.dumps({**options, "_ansible_module_name": module})
        done = subprocess.run(
            [*prefix, *unshare, *self.command],
            input=request,
            env=env or {},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.stdout, f"exit status {done.returncode}: {done.stderr}"
        return Result(json.loads(done.stdout))


@pytest.fixture(params=ARCHITECTURES)
def chroot(request, installed, tmp_path):
    return Chroot(tmp_path / "root", installed.root / f"library/tortie-{request.param}", request.param)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_is_small_static_and_asks_for_no_newer_kernel_than_centos_7_has(installed, architecture):
    executable = installed.root / f"library/tortie-{architecture}"
    assert executable.stat().st_size <= 10_000_000
    headers = subprocess.check_output(["readelf", "--wide", "-hldn", executable], text=True, env={})
    assert {"x86_64": "X86-64", "aarch64": "AArch64"}[architecture] in headers
    assert "NEEDED" not in headers
    assert "INTERP" not in headers
    assert tuple(map(int, re.search(r"OS: Linux, ABI: (\d+)\.(\d+)", headers).groups())) <= (3, 10)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_linked_library_has_its_version_and_notice(installed, architecture):
    notices = installed.root / "notices"
    versions = dict(line.split() for line in (notices / f"versions-{architecture}.txt").read_text().splitlines())
    assert set(versions) >= {"c-ares", "curl", "fmtlib", "gcc", "glibc", "libyaml", "nlohmann-json3", "openssl"}
    for library in versions:
        assert "copyright" in (notices / library).read_text().lower()
    qemu = [] if architecture == os.uname().machine else [find_tool(f"qemu-{architecture}-static")]
    said = subprocess.check_output([*qemu, installed.root / f"library/tortie-{architecture}", "--version"], text=True)
    for library in ("c-ares", "curl", "openssl"):
        assert versions[library].split("-")[0] in said


def test_it_writes_over_tls_from_an_empty_root(chroot, store):
    store.add_node("rr1")
    options = {**chroot.options_for(store), "name": "rr1", "route_reflector_cluster_id": "1.0.0.1"}
    chroot.run("calico_node", options).ok(changed=True)
    chroot.run("calico_node", options).ok(changed=False)
    assert store.get("Node", "rr1")["spec"]["bgp"]["routeReflectorClusterID"] == "1.0.0.1"
    # An exception has to unwind through the stripped executable.
    chroot.run("calico_node", {**options, "name": "rr2"}).failure("not_found", "rr1")


def test_it_ignores_the_nodes_openssl_configuration(chroot, etcd):
    for name in ("usr/lib/ssl/openssl.cnf", "etc/ssl/openssl.cnf", "etc/pki/tls/openssl.cnf", "fips.cnf"):
        chroot.put(name, FIPS_ONLY.encode())
    chroot.run("calico_wait_for_datastore", chroot.options_for(etcd), env={"OPENSSL_CONF": "/fips.cnf"}).ok()


@pytest.mark.parametrize("bundle", CA_BUNDLES.values(), ids=CA_BUNDLES)
def test_it_finds_the_nodes_ca_bundle(chroot, etcd, bundle):
    options = {**chroot.options_for(etcd), "ca_cert": None}
    chroot.run("calico_version_check", options).failure(("tls", "config"), "ca_cert")
    chroot.put(bundle, etcd.pki.ca.cert.read_bytes())
    chroot.run("calico_version_check", options).ok()


def test_it_resolves_names_without_the_nodes_nss_modules(chroot, own_lab, pki):
    etcd = own_lab.etcd(certificate=pki.issue("named-etcd", hosts=["etcd.test", "127.0.0.1"]))
    chroot.put("etc/hosts", b"127.0.0.1 etcd.test\n")
    chroot.put("etc/nsswitch.conf", b"hosts: sss files\nservices: sss\n")
    options = {**chroot.options_for(etcd), "etcd_endpoints": etcd.url.replace("127.0.0.1", "etcd.test")}
    chroot.run("calico_wait_for_datastore", options).ok()


def test_it_does_without_the_system_calls_that_centos_7_lacks(installed, etcd, tmp_path):
    architecture = os.uname().machine
    chroot = Chroot(tmp_path / "root", installed.root / f"library/tortie-{architecture}", architecture)
    newer = "clone3,close_range,epoll_pwait2,faccessat2,membarrier,openat2,pidfd_open,rseq,statx"
    strace = [find_tool("strace"), "-f", "-o", str(tmp_path / "trace"), "-e", f"inject={newer}:error=ENOSYS"]
    chroot.run("calico_wait_for_datastore", chroot.options_for(etcd), prefix=strace).ok()
    assert "INJECTED" in (tmp_path / "trace").read_text()
