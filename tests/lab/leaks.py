"""Secrets that the lab plants, and the scan that every run helper applies to all output."""

import base64
import re
import secrets

_MARKED = re.compile(r"planted-secret-[0-9a-f]{4}|-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\[nr])+[\w+/]{16}")
_fragments: set[str] = set()


def planted() -> str:
    """A new token or password, which fails the test if it ever shows in any output."""
    secret = f"planted-secret-{secrets.token_hex(8)}"
    watch(base64.b64encode(secret.encode()).decode()[:28])
    return secret


def watch(fragment: str) -> None:
    _fragments.add(fragment)


def watch_key(pem: bytes) -> None:
    """Watch the private part of a key, as a file and as a kubeconfig holds it."""
    watch(pem.decode().splitlines()[1][-16:])
    watch(base64.b64encode(pem).decode()[104:124])


def assert_no_secret(output: str, origin: str) -> None:
    marked = _MARKED.search(output)
    leak = marked.group() if marked else next((part for part in tuple(_fragments) if part in output), None)
    if leak:
        at = output.index(leak)
        raise AssertionError(f"{origin} printed a secret: ...{output[max(0, at - 300) : at + 100]}...")
