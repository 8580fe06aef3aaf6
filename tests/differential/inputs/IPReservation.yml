---
- fields: reservedCIDRs
  usual: [[192.0.2.0/24], [192.0.2.0/30, "2001:DB8::/126"], [192.0.2.1], ["2001:db8::1"], [192.0.2.1/24], [0.0.0.0/0]]
  odd: [[], null, [banana], [192.0.2.0/33], [192.0.2.0/24, 192.0.2.0/24], [192.0.2.0/24, 192.0.2.0/25],
        [192.0.2.1-192.0.2.9], ["::ffff:192.0.2.1"], [192.0.2.0/], 192.0.2.0/24]
- fields: reservedCIDRs
  differs: Values that mean nothing
  odd: [[""]]
- under: metadata
  fields: labels annotations
  usual: [{rack: a}, {example.org/owner: network}]
- fields: reservedCIDRs
  pools: [{cidr: 172.31.0.0/16}]
  odd: [[172.31.0.0/24]]
- fields: reservedCIDRs
  stored: {spec: {reservedCIDRs: [192.0.2.0/24]}}
  patch: true
  odd: [[198.51.100.0/24], []]
