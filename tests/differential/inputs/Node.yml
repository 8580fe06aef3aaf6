---
# Each is a patch on a Node that has an IPv4 address.
- fields: bgp.asNumber
  usual: [65001, "65002", "1.10", 4294967295]
  odd: [0, -1, 4294967296, banana, null]
- fields: bgp.ipv4Address
  usual: [198.51.100.1/24, 198.51.100.2]
  odd: ["2001:db8::1/64", 198.51.100.1/33, "::ffff:198.51.100.1", banana]
- fields: bgp.ipv6Address
  usual: ["2001:db8::1/64", "2001:DB8:0::2"]
  odd: ["", 198.51.100.1/24, "::ffff:198.51.100.1/120"]
- fields: bgp.routeReflectorClusterID
  usual: [224.0.0.1, 0.0.0.0]
  odd: ["2001:db8::1", 1.0.0.1/32, "::ffff:1.0.0.1", "1", 1.0.0.01]
- fields: orchRefs
  usual: [[{nodeName: other, orchestrator: k8s}]]
  odd: [[], [{}], [{orchestrator: openstack}, {nodeName: A B}], [{node: a}], k8s]
- under: metadata
  fields: labels annotations
  usual: [{rack: a}, {example.org/reflector: "true", empty: ""}]
  odd: [{a b: c}, {a: b c}]
- fields: .
  odd: [{asNumber: 65001}, {bgp: {clusterID: 1.0.0.1}}, {bgp: []}, {bgp: {}}, {bgp: null}]
- under: .
  fields: .
  stored:
    metadata: {labels: {a: b, c: d}}
    spec: {bgp: {asNumber: 65001, routeReflectorClusterID: 1.0.0.1, ipv4IPIPTunnelAddr: 10.0.0.1}, ipv4VXLANTunnelAddr: 10.0.0.2}
  odd:
    - {spec: {bgp: {asNumber: null}}}
    - {spec: {bgp: {routeReflectorClusterID: null}}, metadata: {labels: {a: null}}}
    - {spec: {bgp: {ipv4Address: ""}}}
    - {metadata: {labels: null}}
- fields: bgp.routeReflectorClusterID
  differs: Blank cluster ID
  odd: [""]
- fields: bgp.ipv4Address
  differs: Last BGP field
  odd: [null]
- fields: .
  differs: What Calico keeps
  odd: [{bgp: {ipv4IPIPTunnelAddr: 10.0.0.1}}, {ipv4VXLANTunnelAddr: banana}, {vxlanTunnelMACAddr: "66:00:00:00:00:01"},
        {ipv6VXLANTunnelAddr: "fd00::1"}, {vxlanTunnelMACAddrV6: "66:00:00:00:00:02"}, {wireguard: {interfaceIPv4Address: 10.0.0.3}},
        {addresses: [{address: 192.0.2.9, type: InternalIP}]}, {interfaces: [{name: eth0}]}]
