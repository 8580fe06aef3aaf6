"""Loopback ports that nothing else will take."""

import random
import socket

# Below the kernel's ephemeral range, so that no outgoing connection takes a port while its server restarts.
_RANGE = range(20000, 32000)
_claims: dict[int, socket.socket] = {}
_random = random.SystemRandom()


def free_port() -> int:
    """A port that no other lab will use while this process lives."""
    for port in _random.sample(_RANGE, 500):
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0tortie-lab-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
        else:
            _claims[port] = claim
            return port
    raise RuntimeError("no free loopback port")


def closed_url() -> str:
    """An address that refuses connections."""
    return f"https://127.0.0.1:{free_port()}"


def unreachable_host() -> dict[str, object]:
    """Inventory variables for a host whose ssh port refuses connections."""
    return {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}
