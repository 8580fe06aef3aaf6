"""A BIRD configuration with the protocol names, options and timers that confd uses."""

from .confd import Node, Session

# Calico leaves the graceful restart wait at 240 s. An hour means that no test passes because the wait ran out.
_COMMON = """
router id {router_id};
log stderr all;
graceful restart wait 3600;
{listen}
protocol device {{ scan time 2; }}
protocol direct {{ interface "eth0"; }}
protocol static {{ route {block} blackhole; }}
protocol kernel {{ learn; persist; scan time 2; graceful restart; merge paths on; export where net ~ {pool}; }}
template bgp calico {{
  debug {{ states }};
  gateway recursive;
  source address {address};
  import all;
  export where net ~ {pool};
  add paths on;
  graceful restart;
  connect delay time 2;
  connect retry time 5;
  error wait time 5,30;
}}
"""
POOLS = {4: "198.18.0.0/16", 6: "2001:db8:1::/48"}
BLOCK_SIZES = {4: 24, 6: 122}


def protocol_name(session: Session) -> str:
    port = f"_port_{session.port}" if session.port and session.type != "mesh" else ""
    return f"{session.type.title()}_{session.address.replace('.', '_').replace(':', '_')}{port}"


def render(node: Node, family: int, block: str, sessions: list[Session]) -> str:
    address = node.addresses[family]
    listen = f"listen bgp port {node.port};" if node.port else ""
    router_id = node.addresses.get(4, "0.0.0.1")
    text = _COMMON.format(router_id=router_id, listen=listen, block=block, pool=POOLS[family], address=address)
    for session in sorted(sessions, key=lambda item: (item.type != "mesh", protocol_name(item))):
        if session.family != family:
            continue
        port = f" port {session.port}" if session.port else ""
        options = [f"local as {session.local_as}", f"neighbor {session.address}{port} as {session.as_number}"]
        if session.type != "mesh":
            options.append("multihop")
        if session.passive:
            options.append("passive on")
        if session.allows_own_as:
            options.append("allow local as 1")
        if session.client:
            options += ["rr client", f"rr cluster id {node.cluster_id}"]
        text += f"protocol bgp {protocol_name(session)} from calico {{ {'; '.join(options)}; }}\n"
    return text
