---
- under: &v4 spec.exportV4[] spec.importV4[]
  fields: cidr
  with: &match4 {action: Accept, matchOperator: In, cidr: 192.0.2.0/24}
  usual: [198.51.100.0/24, 0.0.0.0/0]
  odd: ["", 192.0.2.1, 192.0.2.1/24, "2001:db8::/32", "::ffff:192.0.2.0/120", 192.0.2.0/00000024, banana]
- under: &v6 spec.exportV6[] spec.importV6[]
  fields: cidr
  with: &match6 {action: Accept, matchOperator: In, cidr: "2001:db8::/32"}
  usual: ["2001:DB8:0:1::/64", "::/0"]
  odd: ["", "2001:db8::1", "2001:db8::1/64", 192.0.2.0/24, "::ffff:192.0.2.0/120", "2001:0db8:0000:0000:0000:0000:192.100.200.100/128"]
- under: *v4
  fields: prefixLength
  with: *match4
  usual: [{min: 24, max: 32}, {min: 0}]
  odd: [{}, {max: 33}, {min: -1}, {min: 30, max: 20}, 24]
- under: *v6
  fields: prefixLength
  with: *match6
  usual: [{min: 64, max: 128}, {max: 0}]
  odd: [{max: 129}, {min: -1}]
- under: *v4
  fields: matchOperator
  with: *match4
  usual: [Equal, NotEqual, NotIn]
  odd: ["", in]
- under: spec.exportV4[] spec.importV4[] spec.exportV6[] spec.importV6[]
  fields: .
  with: &accept {action: Accept}
  usual:
    - {source: RemotePeers, interface: "*.calico"}
    - {action: Reject}
    - peerType: eBGP
      priority: 1
      asPathPrefix: [65001, "1.10"]
      communities: {values: ["65000:1"]}
      operations: [{addCommunity: {value: "1:2:3"}}, {prependASPath: {prefix: [65001, "65001"]}}, {setPriority: {value: 100}}]
  odd: [{matchOperator: In}, {prefixLength: {min: 1}}, {prefixLength: {}}, {action: Reject, operations: [{setPriority: {value: 1}}]}]
- under: &two spec.exportV4[] spec.importV6[]
  fields: action
  odd: ["", null, accept, Allow]
- under: *two
  fields: source peerType
  with: *accept
  odd: [iBGP, ibgp, LocalPeers]
- under: *two
  fields: interface
  with: *accept
  usual: [eth0, "*"]
  odd: ["", <15 x a>, <16 x a>, eth+, eth 0]
- under: *two
  fields: priority operations[].setPriority.value
  with: *accept
  odd: [0, 2147483646, 2147483647]
- under: *two
  fields: communities.values[] operations[].addCommunity.value
  with: *accept
  odd: ["0:65535", "65536:0", "01:2", "4294967295:0:4294967295", "4294967296:0:0", blue, ""]
- under: *two
  fields: communities
  with: *accept
  odd: [{}, {values: []}, {values: ["1:2", "3:4"]}]
- under: *two
  fields: asPathPrefix operations[].prependASPath.prefix
  with: *accept
  odd: [[0], [4294967295], [4294967296], [banana], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], 1]
- under: *two
  fields: operations
  with: *accept
  odd:
    - [{}]
    - [{addCommunity: {}}]
    - [{prependASPath: {}}]
    - [{addCommunity: {value: "1:2"}, setPriority: {value: 1}}]
    - [{addCommunity: null, setPriority: {value: 1}}]
    - [&op {setPriority: {value: 1}}, *op, *op, *op, *op, *op, *op, *op, *op, *op]
    - [*op, *op, *op, *op, *op, *op, *op, *op, *op, *op, *op]
- under: *two
  fields: .
  with: *accept
  odd: [{source: ""}, {operations: [{prependASPath: {prefix: []}}]}, {operations: [{setPriority: {value: null}}]}]
- under: *two
  fields: .
  with: *accept
  differs: Empty field of another release
  odd: [{peerType: ""}, {priority: null}, {asPathPrefix: []}, {action: Reject, operations: []}]
- fields: .
  odd: [{}, {exportV4: []}, {exportV4: [{}]}, {exportV4: [null]}, {exportV4: {action: Accept}}, {export: []},
        {exportV4: [*accept, *accept]}, {importV4: [*match4, {action: Reject}]}]
- fields: .
  stored: {spec: {exportV4: [*match4, {action: Reject}], importV6: [*match6]}}
  odd: &updates [{exportV4: [*accept]}, {importV6: null}]
- fields: .
  stored: {spec: {exportV4: [*match4, {action: Reject}], importV6: [*match6]}}
  patch: true
  odd: *updates
