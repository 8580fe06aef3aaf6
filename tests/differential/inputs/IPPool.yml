---
- fields: cidr
  usual: [own]
  odd: ["", null, banana, 172.16.0.1, 172.16.1.1/24, 172.16.2.0/26, 172.16.3.0/27, 172.16.4.0/33, 172.16.5.0/024, 172.016.6.0/24,
        169.254.1.0/24, 169.0.0.0/8, 169.255.0.0/16, 127.0.0.0/8, 224.0.0.0/4, 0.0.0.0/0, "2001:db8:1::/64", "2001:DB8:2:0::/64",
        "2001:db8:3::/122", "2001:db8:4::/123", "2001:db8:5::1/64", "2001:db8:6::0.0.0.0/96", "fe80::/64", "fe00::/8", "fec0::/10",
        "fd85:ee78:d8a6:8607::1:0000/112", "::ffff:172.17.0.0/112"]
- fields: blockSize
  with: &own {cidr: own}
  usual: [20, 26, 32]
  odd: [0, -1, 19, 33, 122, 129]
- fields: blockSize
  with: {cidr: "2001:db8:7::/64"}
  odd: [0, 26, 115, 116, 128, 129]
- fields: ipipMode vxlanMode
  with: *own
  usual: [Never, Always, CrossSubnet]
  odd: ["", always, "Off", true]
- fields: ipipMode vxlanMode
  with: {cidr: "2001:db8:8::/64"}
  odd: [Never, Always, CrossSubnet]
- fields: natOutgoing disabled disableBGPExport
  with: *own
  usual: [true, false]
  odd: [maybe]
- fields: nodeSelector
  with: *own
  usual: [all(), "rack == 'a'"]
  odd: &selectors ["", "((", global(), "a == 'global('", "!all()", "a == '<5000 x b>'"]
- fields: namespaceSelector
  with: {cidr: own, allowedUses: [Workload]}
  usual: ["team == 'a'"]
  odd: *selectors
- fields: allowedUses
  with: *own
  usual: [[Workload], [Tunnel, Workload], [Tunnel], [LoadBalancer]]
  odd: [[], [workload], [""], [Workload, Workload], [LoadBalancer, Workload], [Tunnel, LoadBalancer], Workload,
        [Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel, Tunnel]]
- fields: assignmentMode
  with: *own
  usual: [Automatic, Manual]
  odd: ["", manual]
- fields: .
  with: {cidr: own, allowedUses: [LoadBalancer]}
  odd: [{ipipMode: Always}, {vxlanMode: CrossSubnet}, {disableBGPExport: true}, {nodeSelector: has(a)}, {nodeSelector: " all()"},
        {namespaceSelector: has(a)}, {natOutgoing: true, assignmentMode: Manual}]
- fields: .
  with: *own
  odd: [{ipipMode: Always, vxlanMode: CrossSubnet}, {ipipMode: CrossSubnet, vxlanMode: Never}, {namespaceSelector: has(a)},
        {cidr: 172.18.0.0/30, disabled: true}, {cidr: 172.18.1.0/30, blockSize: 30}, {cidr: 172.18.2.1/32, blockSize: 32},
        {ipip: {enabled: true}}, {nat-outgoing: true}]
- fields: cidr
  pools: [{cidr: 172.20.0.0/16}, {cidr: 172.22.0.0/16, disabled: true}, {cidr: "2001:db8:20::/48"}]
  odd: [172.20.0.0/16, 172.20.255.0/24, 172.20.0.0/15, 172.21.0.0/16, 172.22.0.0/24, "2001:db8:20:1::/64", "2001:db8:21::/48"]
- fields: .
  blocks: [172.24.0.0/24, "2001:db8:24::/120"]
  odd: [{cidr: 172.24.0.0/16}, {cidr: 172.24.0.0/16, blockSize: 24}, {cidr: 172.24.0.64/26}, {cidr: 172.24.1.0/24},
        {cidr: 172.24.0.0/16, disabled: true}, {cidr: "2001:db8:24::/64"}, {cidr: "2001:db8:24::/64", blockSize: 120}]
- fields: .
  stored: {spec: &stored {cidr: 172.25.0.0/16, blockSize: 24, natOutgoing: true, vxlanMode: Always}}
  with: {cidr: 172.25.0.0/16}
  odd: [{}, {blockSize: 24}, {blockSize: 25}, {blockSize: 24, cidr: 172.25.0.0/17}, {blockSize: 24, ipipMode: Always},
        {blockSize: 24, allowedUses: [LoadBalancer]}]
- fields: .
  stored: {spec: *stored}
  patch: true
  odd: [{disabled: true}, {natOutgoing: false}, {ipipMode: Always}, {ipipMode: Always, vxlanMode: null}, {blockSize: null}, {cidr: null}]
- fields: allowedUses
  stored: {spec: {cidr: 172.26.0.0/16, blockSize: 26, allowedUses: [LoadBalancer], natOutgoing: true}}
  with: {cidr: 172.26.0.0/16}
  odd: [[LoadBalancer], [Workload], []]
- fields: disabled
  stored: {spec: {cidr: 172.27.0.0/30, blockSize: 26, disabled: true}}
  patch: true
  odd: [false]
- fields: .
  stored: {spec: {cidr: "2001:db8:28::/64", blockSize: 122}}
  odd: [{cidr: "2001:DB8:28:0::/64", natOutgoing: true}]
- fields: natOutgoing
  stored: {spec: {cidr: 172.29.0.0/16, blockSize: 26}}
  pools: [{cidr: 172.29.0.0/24}]
  blocks: [172.29.1.0/24]
  patch: true
  odd: [true]
- fields: .
  with: *own
  differs: Text for a number or a boolean
  odd: [{blockSize: "26", natOutgoing: "True"}]
- fields: .
  stored: {spec: {cidr: 172.30.0.0/16, blockSize: 26}}
  differs: No needless write
  odd: [{cidr: 172.30.0.0/16}]
