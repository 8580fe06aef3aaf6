---
- fields: logSeverityScreen
  usual: [Trace, Debug, Info, Warning, Error, Fatal]
  odd: ["", info, None]
- fields: listenPort
  usual: [179, 65535]
  odd: [0, -1, 65536]
- fields: bindMode
  usual: [None, NodeIP]
- fields: serviceLoadBalancerAggregation programClusterRoutes
  usual: [Enabled, Disabled]
- fields: serviceLoadBalancerAggregation programClusterRoutes
  odd: ["", Other]
- fields: bindMode
  differs: Values that mean nothing
  odd: ["", Other]
- fields: ignoredInterfaces
  usual: [[eth0], [tap*, br-1.2_3]]
  odd: [[], ["*"], ["**"], [""], [<15 x a>], [<16 x a>], ["eth0:1"], [eth0, eth0], eth0]
- fields: localWorkloadPeeringIPV4
  usual: [169.254.0.179]
- fields: localWorkloadPeeringIPV6
  usual: ["fd12::179"]
- fields: localWorkloadPeeringIPV4 localWorkloadPeeringIPV6
  odd: ["", 192.0.2.1, "2001:DB8::1", 192.0.2.1/32, "::ffff:192.0.2.1"]
- fields: ipv4NormalRoutePriority ipv6NormalRoutePriority
  usual: [1, 2147483646]
  odd: [0, 2147483647]
- fields: prefixAdvertisements[].cidr
  with: &advertised {prefixAdvertisements: [{cidr: 192.0.2.0/24, communities: ["65000:1"]}]}
  usual: [198.51.100.0/24, "2001:db8::/32"]
  odd: ["", 192.0.2.1, 192.0.2.1/24, 192.0.2.0/33, 192.0.2.0/024, "2001:DB8:0::/48", 0.0.0.0/0, "::ffff:192.0.2.0/120", banana]
- fields: prefixAdvertisements[].communities
  with: *advertised
  usual: [["65535:65535", "0:0"], ["4294967295:1:2"]]
  odd: [null, ["65536:1"], ["4294967296:1:2"], ["1:2:3:4"], ["01:02"], ["1"], ["1:"], ["-1:1"], [undefined], [""], "1:2"]
- fields: prefixAdvertisements[].communities
  with: *advertised
  differs: Values that mean nothing
  odd: [[]]
- fields: communities
  with: *advertised
  usual: [[{name: blue, value: "65000:2"}], [{name: a.b, value: "1:2:3"}, {name: c, value: "1:2"}]]
  odd: [[], [{}], [{name: blue}], [{value: "1:2"}], [{name: Blue, value: "1:2"}], [{name: blue, value: "1:65536"}],
        [{name: blue, value: red}], [{name: a, value: "1:2"}, {name: a, value: "1:3"}]]
- fields: .
  odd:
    - {}
    - {communities: [{name: blue, value: "1:2"}]}
    - {communities: [{name: blue, value: "1:2"}], prefixAdvertisements: []}
    - {communities: [{name: blue, value: "1:2"}], prefixAdvertisements: [{cidr: 192.0.2.0/24, communities: [blue, "3:4"]}]}
    - {communities: [{name: blue, value: "1:2"}], prefixAdvertisements: [{cidr: 192.0.2.0/24, communities: [red]}]}
    - {prefixAdvertisements: [{communities: ["1:2"]}]}
    # Only the one named default may have these.
    - {nodeToNodeMeshEnabled: true}
    - {nodeToNodeMeshEnabled: false}
    - {asNumber: 64512}
    - {asNumber: 0}
    - {serviceClusterIPs: [{cidr: 192.0.2.0/24}]}
    - {serviceExternalIPs: [{cidr: 192.0.2.0/24}]}
    - {serviceLoadBalancerIPs: [{cidr: 192.0.2.0/24}]}
    - {serviceClusterIPs: [], serviceExternalIPs: [], serviceLoadBalancerIPs: []}
    - {nodeMeshPassword: {secretKeyRef: {name: bgp, key: mesh}}}
    - {nodeMeshMaxRestartTime: 2m}
- fields: .
  name: node.node-1
  odd: [{logSeverityScreen: Debug}, {asNumber: 64512}]
- fields: .
  name: default
  usual:
    - {nodeToNodeMeshEnabled: false, asNumber: "1.10"}
    - {nodeToNodeMeshEnabled: true, nodeMeshMaxRestartTime: 120s, nodeMeshPassword: {secretKeyRef: {name: bgp, key: mesh, optional: true}}}
    - serviceClusterIPs: [{cidr: 10.233.0.0/18}, {cidr: "fd85:ee78:d8a6:8607::1000/116"}]
      serviceExternalIPs: [{cidr: 192.0.2.1/32}]
      serviceLoadBalancerIPs: [{cidr: "2001:DB8:0::/64"}]
  odd:
    - {asNumber: 0}
    - {asNumber: 4294967296}
    - {nodeToNodeMeshEnabled: false, nodeMeshMaxRestartTime: 2m}
    - {nodeToNodeMeshEnabled: false, nodeMeshPassword: {}}
    - {nodeMeshMaxRestartTime: 0s, nodeMeshPassword: {secretKeyRef: {key: mesh}}}
    - {nodeMeshMaxRestartTime: soon}
- fields: serviceClusterIPs[] serviceExternalIPs[] serviceLoadBalancerIPs[]
  name: default
  odd: [{}, {cidr: 192.0.2.1/24}, 192.0.2.0/24]
- fields: serviceClusterIPs[] serviceExternalIPs[] serviceLoadBalancerIPs[]
  name: default
  differs: Advertised address
  odd: [{cidr: 192.0.2.1}]
- fields: .
  name: default
  stored: {spec: {nodeMeshMaxRestartTime: 2m0s, asNumber: 64512, logSeverityScreen: Debug}}
  patch: true
  odd: [{nodeToNodeMeshEnabled: false}, {nodeToNodeMeshEnabled: false, nodeMeshMaxRestartTime: null}, {logSeverityScreen: null}]
- fields: .
  stored: {spec: {logSeverityScreen: Debug, serviceLoadBalancerAggregation: Disabled}}
  odd: [{}, {listenPort: 1790}, {asNumber: 1}]
