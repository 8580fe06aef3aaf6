"""Ordinary kubeconfigs."""

from pathlib import Path

import yaml

from .client import Json
from .gateway import encode
from .pki import KeyPair


def kubeconfig(server: str, ca_cert: Path, credential: KeyPair | str) -> Json:
    """With everything inline; the credential is a client certificate or a token."""
    if isinstance(credential, str):
        user = {"token": credential}
    else:
        user = {
            "client-certificate-data": encode(credential.cert.read_bytes()),
            "client-key-data": encode(credential.key.read_bytes()),
        }
    cluster = {"server": server, "certificate-authority-data": encode(ca_cert.read_bytes())}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": "lab", "user": user}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        "current-context": "lab",
    }


def save(path: Path, document: Json) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(yaml.safe_dump(document))
    return str(path)
