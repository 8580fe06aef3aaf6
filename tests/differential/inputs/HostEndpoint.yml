---
- fields: node
  with: &endpoint {node: node-1, interfaceName: eth0}
  usual: [node-2, node-1.example.org]
  odd: ["", null, Node-1, <253 x a>, <254 x a>]
- fields: interfaceName
  with: *endpoint
  usual: ["*", bond0.100, <15 x a>]
  odd: ["", null, <16 x a>, eth*, "eth0:1"]
- fields: expectedIPs
  with: {node: node-1}
  usual: [[192.0.2.1], [192.0.2.1, "2001:DB8::1"]]
  odd: [[], [192.0.2.1/32], [banana], [""], [192.0.2.1, 192.0.2.1], ["::ffff:192.0.2.1"], [192.0.02.1], 192.0.2.1]
- fields: profiles
  with: *endpoint
  usual: [[projectcalico-default-allow], [kns.web, other]]
  odd: [[], [Upper], [""], [a, a]]
- fields: ports[].name
  with: &port {node: node-1, interfaceName: eth0, ports: [{name: ssh, protocol: TCP, port: 22}]}
  usual: [http-2, <15 x a>]
  odd: ["", null, SSH, "22", a--b, -a, a_b, <16 x a>]
- fields: ports[].protocol
  with: *port
  usual: [UDP, SCTP, 6, "17"]
  odd: [tcp, ICMP, UDPLite, 1, 0, "", null]
- fields: ports[].port
  with: *port
  usual: [1, 65535]
  odd: [0, -1, 65536, null, "22:23"]
- fields: ports
  with: *endpoint
  odd: [[], [{name: a, protocol: TCP, port: 1}, {name: a, protocol: TCP, port: 1}]]
- under: .
  fields: metadata.labels metadata.annotations
  with: {spec: *endpoint}
  usual: [{role: gateway}]
- fields: .
  stored: {spec: *endpoint}
  patch: true
  odd: [{expectedIPs: [192.0.2.1]}, {node: node-2}, {interfaceName: ""}]
- under: .
  fields: metadata.labels
  with: {spec: *endpoint}
  stored: {metadata: {labels: {trusted: "true"}}, spec: *endpoint}
  odd: [{role: gateway}, {}]
