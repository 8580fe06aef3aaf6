---
- fields: nets
  usual: [[192.0.2.0/24], [192.0.2.0/30, "2001:DB8::/126"], [192.0.2.1], ["2001:db8::1"], [192.0.2.1/24], [0.0.0.0/0]]
  odd: [[], null, [banana], [192.0.2.0/33], [192.0.2.0/24, 192.0.2.0/24], [192.0.2.1-192.0.2.9], ["::ffff:192.0.2.1"], 192.0.2.0/24]
- fields: nets
  differs: Values that mean nothing
  odd: [[""]]
- under: metadata
  fields: labels annotations
  usual: [{role: office}]
  odd: [{projectcalico.org/namespace: web}, {a b: c}]
- under: metadata
  fields: name
  odd: [a.b.<own>, default.<own>, <own>_a]
- kinds: NetworkSet
  under: metadata
  fields: namespace
  usual: [web]
  odd: [missing]
- fields: nets
  stored: {spec: {nets: [192.0.2.0/24]}}
  patch: true
  odd: [[198.51.100.0/24], []]
- under: metadata
  fields: labels
  stored: {metadata: {labels: {trusted: "true"}}}
  odd: [{role: office}, {}]
