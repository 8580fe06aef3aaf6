"""kube-apiserver with RBAC, on an etcd of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import crds as crd_sets
from . import identities
from .client import Client, Json
from .etcd import Etcd
from .kubeconfig import kubeconfig, save
from .leaks import planted
from .pki import KeyPair, Pki
from .ports import free_port
from .process import Process
from .tools import find_tool

ISSUER = "https://kubernetes.default.svc.cluster.local"
_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_RBAC = "/apis/rbac.authorization.k8s.io/v1"


class ApiServer:
    def __init__(self, folder: Path, pki: Pki, *, crds: str, flags: Sequence[str] = ()) -> None:
        program = find_tool("kube-apiserver")
        self._definitions = crd_sets.definitions(crds)
        self.crds = crds
        self.pki = pki
        self.etcd = Etcd(folder / "etcd", pki, program=find_tool("etcd"))
        port = free_port()
        self.url = f"https://127.0.0.1:{port}"
        self.client = Client(self.url, pki.client_context(pki.admin))
        self.tokens = {identity: planted() for identity in identities.USERS}
        credentials: dict[str, KeyPair | str] = {**self.tokens, "admin": pki.admin}
        self.kubeconfigs = {
            identity: save(folder / f"{identity}.conf", kubeconfig(self.url, pki.ca.cert, credential))
            for identity, credential in credentials.items()
        }
        self.token_file = folder / "tokens.csv"
        self.token_file.write_text(
            "".join(f"{self.tokens[key]},{user},{key},{group}\n" for key, (user, group) in identities.USERS.items())
        )
        command = [
            program,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=198.19.255.0/24",
            f"--etcd-servers={self.etcd.urls[0]}",
            f"--etcd-cafile={pki.ca.cert}",
            f"--etcd-certfile={pki.admin.cert}",
            f"--etcd-keyfile={pki.admin.key}",
            f"--tls-cert-file={pki.server.cert}",
            f"--tls-private-key-file={pki.server.key}",
            f"--client-ca-file={pki.ca.cert}",
            f"--token-auth-file={self.token_file}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={ISSUER}",
            f"--service-account-key-file={pki.server.cert}",
            f"--service-account-signing-key-file={pki.server.key}",
            # Without the cache, an object that the lab removes from etcd is gone at once.
            "--watch-cache=false",
            *flags,
        ]
        self.process = Process(command, folder / "kube-apiserver.log")
        self._installed = False

    def start(self) -> None:
        self.etcd.start()
        self.process.start()
        self.process.wait_until(lambda: self.client.call("GET", "/readyz").status == 200)
        if not self._installed:
            self._grant_rights()
            self.install(self._definitions)
            self._installed = True

    def stop(self) -> None:
        self.process.stop()
        self.etcd.stop()
        self.client.close()

    def restart(self) -> None:
        self.process.stop()
        self.start()

    def install(self, definitions: Sequence[Json]) -> None:
        """Create CRDs, and wait until discovery shows them."""
        for crd in definitions:
            self.client.call("POST", _CRDS, crd).json()
        for crd in definitions:
            self.process.wait_until(partial(self._serves, crd["spec"]))
            self.process.wait_until(partial(self._backdate, crd["metadata"]["name"]))

    def _backdate(self, name: str) -> bool:
        """For five seconds after a CRD is established, the server delays each create by two."""
        crd = self.client.call("GET", f"{_CRDS}/{name}").json()
        for condition in crd["status"]["conditions"]:
            condition["lastTransitionTime"] = "2020-01-01T00:00:00Z"
        return self.client.call("PUT", f"{_CRDS}/{name}/status", crd).status == 200

    def _serves(self, spec: Json) -> bool:
        path = f"/apis/{spec['group']}/{spec['versions'][0]['name']}"
        return (
            f'"{spec["names"]["plural"]}"'.encode() in self.client.call("GET", path).body
            and f'"{spec["group"]}"'.encode() in self.client.call("GET", "/apis").body
        )

    def _grant_rights(self) -> None:
        for identity in identities.RULES:
            role, binding = identities.role_and_binding(identity)
            self.client.call("POST", f"{_RBAC}/clusterroles", role).json()
            self.client.call("POST", f"{_RBAC}/clusterrolebindings", binding).json()
            self.process.wait_until(partial(self._may_get_nodes, identities.USERS[identity][0]))

    def _may_get_nodes(self, user: str) -> bool:
        return self.client.send("GET", "/api/v1/nodes/any", None, {"Impersonate-User": user}).status == 404
