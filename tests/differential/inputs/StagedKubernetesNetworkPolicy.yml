---
- fields: stagedAction
  usual: [Set, Learn, Ignore]
  odd: [Delete, "", set]
- fields: .
  with: {stagedAction: Delete}
  odd: [{podSelector: {}}, {podSelector: {matchLabels: {a: b}}}, {policyTypes: [Ingress]}, {ingress: [{}]}]
- fields: policyTypes
  usual: [[Ingress], [Ingress, Egress]]
  odd: [[], [Egress, Egress], [Ingress, Egress, Ingress]]
- fields: ingress egress
  usual: [[{}]]
  odd: [[], [{ports: []}], [{action: Allow}]]
- fields: podSelector ingress[].from[].podSelector ingress[].from[].namespaceSelector egress[].to[].podSelector egress[].to[].namespaceSelector
  usual: [{}, {matchLabels: {app: web}, matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]
  odd: [null, {matchLabels: {}}, {matchExpressions: [{key: a, operator: Exists, values: []}]}, all()]
- fields: ingress[].from[].ipBlock egress[].to[].ipBlock
  usual: [{cidr: 192.0.2.0/24, except: [192.0.2.0/30]}, {cidr: "2001:DB8::1/32"}]
- fields: ingress[].ports[] egress[].ports[]
  usual: [{protocol: UDP, port: 53}, {port: http}, {port: 8000, endPort: 8080}]
- fields: ingress[].ports[]
  odd: [{}, {protocol: SCTP}, {port: "80"}, {port: 65536}, {port: ""}, {port: a b}, {port: http, endPort: 90}, {port: 90, endPort: 80},
        {port: 80, endPort: 80}, {port: 80, endPort: 65536}, {endPort: 80}]
- under: metadata
  fields: name
  odd: [a.b.c.<own>, default.<own>]
- under: metadata
  fields: namespace
  usual: [web]
  odd: [missing]
- fields: .
  differs: Kubernetes' own rules
  odd:
    - {policyTypes: [ingress]}
    - {podSelector: {matchLabels: {a b: c}}}
    - {podSelector: {matchExpressions: [{key: a, operator: Equals, values: [b]}]}}
    - {podSelector: {matchExpressions: [{operator: Exists}]}}
    - {ingress: [{from: [{ipBlock: {cidr: banana}}]}]}
    - {ingress: [{from: [{ipBlock: {}}]}]}
    - {ingress: [{ports: [{protocol: tcp, port: 80}]}]}
    - {ingress: [{ports: [{port: 0}]}]}
    - {ingress: [{ports: [{port: HTTP}]}]}
