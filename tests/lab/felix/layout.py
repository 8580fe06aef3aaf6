"""Two hosts with two interfaces each, and the world outside them."""

from dataclasses import dataclass

HOSTS = ("n1", "n2")
OUTSIDE = "outside"
LOOPBACK = {4: "127.0.0.1", 6: "::1"}
PREFIX_LENGTHS = {4: 24, 6: 64}
LINKS = {"eth0": {4: "192.0.2.", 6: "2001:db8::"}, "eth1": {4: "10.1.0.", 6: "2001:db8:1::"}}
NUMBERS = {"n1": 1, "n2": 2, OUTSIDE: 50}
# Behind the router on eth0.
REMOTE = {4: [*(f"198.51.100.{last}" for last in range(4, 8)), "203.0.113.9"], 6: ["2001:db8:f::6", "2001:db8:f::7"]}
VXLAN_PORT = 4789
ROUTER = "fe80::50"
# Neighbour discovery's ICMPv6 types.
DISCOVERY = {"solicitation": 135, "advertisement": 136}


def address(machine: str, link: str = "eth0", family: int = 4) -> str:
    return f"{LINKS[link][family]}{NUMBERS[machine]}"


def family_of(text: str) -> int:
    return 6 if ":" in text else 4


@dataclass(frozen=True)
class Flow:
    """It works if the server gets the client's data, and the client the server's.

    A message of DISCOVERY goes one way, between a host and the outside on `link`, whatever its addresses. A
    tunnel's packet gets no reply either.
    """

    client: str
    source: str
    server: str
    destination: str
    protocol: str
    port: int = 0
    link: str = ""
    is_tunnel: bool = False

    @property
    def family(self) -> int:
        return family_of(self.source)
