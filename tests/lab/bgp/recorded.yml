---
# What Calico's confd and BIRD made of small topologies. tests/integration/confd holds these facts against the programs.
#
# releases  Those that it holds for. All three unless given.
# nodes     Node nK has 192.0.2.K and 2001:db8::K, for its `families` (IPv4 unless given). The rest is its spec.bgp.
# objects   The other resources, beside the lab's two pools.
# sessions  The node, the type, the peer, and the local and remote AS. `client` means that the peer is the node's client.
# gaps      Whose pods each kernel had no route to. Left out where BIRD was not run.

mesh-passive-by-text:
  nodes: {n2: {families: [4, 6]}, n10: {families: [4, 6]}, n9: {}}
  sessions:
    - n10 mesh 192.0.2.2 port 179 as 64512>64512 passive
    - n10 mesh 192.0.2.9 port 179 as 64512>64512 passive
    - n10 mesh 2001:db8::2 port 179 as 64512>64512 passive
    - n2 mesh 192.0.2.10 port 179 as 64512>64512
    - n2 mesh 192.0.2.9 port 179 as 64512>64512 passive
    - n2 mesh 2001:db8::10 port 179 as 64512>64512
    - n9 mesh 192.0.2.10 port 179 as 64512>64512
    - n9 mesh 192.0.2.2 port 179 as 64512>64512
  gaps: []

mesh-ports:
  nodes: {n1: {}, n2: {}}
  objects:
    BGPConfiguration default: {listenPort: 1790}
    BGPConfiguration node.n2: {listenPort: 1791}
  sessions:
    - n1 mesh 192.0.2.2 port 1791 as 64512>64512 passive
    - n2 mesh 192.0.2.1 port 1790 as 64512>64512
  gaps: []

mesh-own-as-before-v3.32:
  releases: [v3.28.5, v3.31.5]
  nodes: {n1: {asNumber: 65001}, n2: {}}
  sessions:
    - n1 mesh 192.0.2.2 port 179 as 65001>64512 passive
    - n2 mesh 192.0.2.1 port 179 as 64512>65001
  gaps: []

mesh-own-as-from-v3.32:
  releases: [v3.32.1]
  nodes: {n1: {asNumber: 65001}, n2: {}}
  sessions:
    - n1 mesh 192.0.2.2 port 179 as 65001>65001 passive
    - n2 mesh 192.0.2.1 port 179 as 64512>65001
  gaps:
    - IPv4 n1 lacks n2
    - IPv4 n2 lacks n1

mesh-before-a-global-peer:
  releases: [v3.28.5, v3.31.5]
  nodes: {n1: {}, n2: {}}
  objects:
    BGPPeer wrong-as: {peerIP: 192.0.2.2, asNumber: 65009}
  sessions:
    - n1 global 192.0.2.2 port 179 as 64512>65009 passive
    - n1 mesh 192.0.2.2 port 179 as 64512>64512 passive
    - n2 mesh 192.0.2.1 port 179 as 64512>64512
  gaps: []

global-peer-before-the-mesh:
  releases: [v3.32.1]
  nodes: {n1: {}, n2: {}}
  objects:
    BGPPeer wrong-as: {peerIP: 192.0.2.2, asNumber: 65009}
  sessions:
    - n1 global 192.0.2.2 port 179 as 64512>65009 passive
    - n1 mesh 192.0.2.2 port 179 as 64512>64512 passive
    - n2 mesh 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2
    - IPv4 n2 lacks n1

no-address-and-ipv6-only:
  nodes: {n1: {families: [4, 6]}, n2: {families: [6]}, n3: {families: []}}
  sessions:
    - n1 mesh 2001:db8::2 port 179 as 64512>64512 passive
    - n2 mesh 2001:db8::1 port 179 as 64512>64512
  gaps: []

cluster-id-leaves-the-mesh:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  sessions:
    - n2 mesh 192.0.2.3 port 179 as 64512>64512 passive
    - n3 mesh 192.0.2.2 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1
    - IPv4 n3 lacks n1

one-id-with-different-clients:
  nodes:
    n1: {routeReflectorClusterID: 1.0.0.1, labels: {rr: a}}
    n2: {routeReflectorClusterID: 1.0.0.1, labels: {rr: b}}
    n3: {}
    n4: {}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer a: {node: n3, peerSelector: rr == 'a'}
    BGPPeer b: {node: n4, peerSelector: rr == 'b'}
    BGPPeer rrs: {nodeSelector: has(rr), peerSelector: has(rr)}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n2 node 192.0.2.4 port 179 as 64512>64512 client
    - n3 node 192.0.2.1 port 179 as 64512>64512
    - n4 node 192.0.2.2 port 179 as 64512>64512
  gaps:
    - IPv4 n3 lacks n4
    - IPv4 n4 lacks n3

global-peer-ip-of-a-node:
  nodes: {n1: {}, n2: {routeReflectorClusterID: 1.0.0.1}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {peerIP: 192.0.2.2, asNumber: 64512}
  sessions:
    - n1 global 192.0.2.2 port 179 as 64512>64512 passive
    - n2 node 192.0.2.1 port 179 as 64512>64512 client
    - n2 node 192.0.2.3 port 179 as 64512>64512 client
    - n3 global 192.0.2.2 port 179 as 64512>64512
  gaps: []

peer-ip-spelt-otherwise:
  nodes: {n1: {families: [6]}, n2: {families: [6]}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer upper: {node: n2, peerIP: '2001:DB8::1', asNumber: 64512}
  sessions:
    - n2 node 2001:db8::1 port 179 as 64512>64512
  gaps:
    - IPv6 n1 lacks n2
    - IPv6 n2 lacks n1

router-ports:
  nodes: {n1: {}}
  objects:
    BGPPeer all: {peerIP: 203.0.113.1, asNumber: 65500}
    BGPPeer same: {node: n1, peerIP: '203.0.113.1:179', asNumber: 65500}
    BGPPeer octal: {node: n1, peerIP: '203.0.113.2:0177', asNumber: 65500}
    BGPPeer not-octal: {node: n1, peerIP: '203.0.113.3:0179', asNumber: 65500}
  sessions:
    - n1 global 203.0.113.1 port 179 as 64512>65500
    - n1 node 203.0.113.2 port 127 as 64512>65500

local-as-on-both-ends:
  releases: [v3.31.5, v3.32.1]
  nodes: {n1: {}, n2: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer there: {node: n1, peerIP: 192.0.2.2, asNumber: 65002, localASNumber: 65001}
    BGPPeer back: {node: n2, peerIP: 192.0.2.1, asNumber: 65001, localASNumber: 65002}
  sessions:
    - n1 node 192.0.2.2 port 179 as 65001>65002
    - n2 node 192.0.2.1 port 179 as 65002>65001
  gaps: []

local-as-with-a-selector:
  releases: [v3.31.5, v3.32.1]
  nodes: {n1: {}, n2: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer all: {node: n1, peerSelector: all(), localASNumber: 65001}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512
    - n2 node 192.0.2.1 port 179 as 64512>64512
  gaps: []

filter-import:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [missing, f]}
    BGPFilter f: {importV4: [{action: Reject, cidr: 198.0.0.0/8, matchOperator: In}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1 n3
    - IPv4 n3 lacks n1 n2

filter-ipv6-only:
  nodes:
    n1: {routeReflectorClusterID: 1.0.0.1, families: [4, 6]}
    n2: {families: [4, 6]}
    n3: {families: [4, 6]}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV6: [{action: Reject, cidr: '2001:db8:2::/48', matchOperator: NotIn}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n1 node 2001:db8::2 port 179 as 64512>64512 client
    - n1 node 2001:db8::3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n2 node 2001:db8::1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 2001:db8::1 port 179 as 64512>64512
  gaps:
    - IPv6 n1 lacks n2 n3
    - IPv6 n2 lacks n1 n3
    - IPv6 n3 lacks n1 n2

filter-learnt-routes:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV4: [{action: Reject, source: RemotePeers}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n2 lacks n3
    - IPv4 n3 lacks n2

filter-first-rule-wins:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV4: [{action: Accept, cidr: 198.18.0.0/16, matchOperator: In}, {action: Reject}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps: []

filter-equal-to-the-pool:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV4: [{action: Accept, cidr: 198.18.0.0/16, matchOperator: Equal}, {action: Reject}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1 n3
    - IPv4 n3 lacks n1 n2

filter-any-interface:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV4: [{action: Reject, interface: '*'}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1 n3
    - IPv4 n3 lacks n1 n2

filter-accepted-interface:
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f: {exportV4: [{action: Accept, interface: eth*}, {action: Reject}]}
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1 n3
    - IPv4 n3 lacks n1 n2

filter-prefix-length:
  releases: [v3.31.5, v3.32.1]
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f:
      exportV4: [{action: Reject, cidr: 198.18.0.0/16, matchOperator: In, prefixLength: {min: 25}}]
      importV4: [{action: Accept, cidr: 198.18.0.0/16, matchOperator: In, prefixLength: {max: 24}}, {action: Reject}]
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps: []

filter-equal-with-a-length:
  releases: [v3.31.5, v3.32.1]
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f:
      exportV4: [{action: Reject, cidr: 198.18.2.0/24, matchOperator: NotEqual, prefixLength: {max: 24}}]
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n1 lacks n2 n3
    - IPv4 n2 lacks n1 n3
    - IPv4 n3 lacks n1 n2

filter-peer-type:
  releases: [v3.32.1]
  nodes: {n1: {routeReflectorClusterID: 1.0.0.1}, n2: {}, n3: {}}
  objects:
    BGPConfiguration default: {nodeToNodeMeshEnabled: false}
    BGPPeer hub: {node: n1, peerSelector: all(), filters: [f]}
    BGPFilter f:
      exportV4: [{action: Reject, peerType: eBGP}, {action: Reject, peerType: iBGP, source: RemotePeers}]
  sessions:
    - n1 node 192.0.2.2 port 179 as 64512>64512 client
    - n1 node 192.0.2.3 port 179 as 64512>64512 client
    - n2 node 192.0.2.1 port 179 as 64512>64512
    - n3 node 192.0.2.1 port 179 as 64512>64512
  gaps:
    - IPv4 n2 lacks n3
    - IPv4 n3 lacks n2
