---
# The four share their rules, so the edges are tried in one of them.
- fields: order
  usual: [100, 10.5]
- fields: selector serviceAccountSelector
  usual: ["role == 'web'"]
  odd: [global()]
- fields: types
  usual: [[Ingress, Egress]]
  odd: [[Egress], [Ingress, Ingress]]
- fields: performanceHints
  usual: [[AssumeNeededOnEveryNode]]
- fields: tier
  name: tier-a.<own>
  usual: [tier-a]
  odd: [tier-b, default, missing]
- fields: tier
  odd: [default, tier-a]
- under: metadata
  fields: name
  odd: [default.<own>, other.<own>, a.b.<own>, ossg.default.<own>]
- under: metadata
  fields: name
  differs: Names of Kubernetes' policies
  odd: [knp.default.<own>]
- under: metadata
  fields: labels annotations
  usual: [{team: a}]
- kinds: NetworkPolicy StagedNetworkPolicy
  under: metadata
  fields: namespace
  usual: [web]
  odd: [missing, ""]
- kinds: NetworkPolicy StagedNetworkPolicy
  under: metadata
  fields: namespace
  differs: Values that mean nothing
  odd: [Web]
- kinds: &staged StagedGlobalNetworkPolicy StagedNetworkPolicy
  fields: stagedAction
  usual: [Set, Learn, Ignore]
  odd: [Delete, "", set]
- kinds: *staged
  fields: .
  with: {stagedAction: Delete}
  odd: [{tier: default}, {types: [Egress]}, {order: 0}, {selector: all()}, {ingress: [{action: Deny}]}, {performanceHints: [AssumeNeededOnEveryNode]}]
- kinds: &global GlobalNetworkPolicy StagedGlobalNetworkPolicy
  fields: namespaceSelector
  usual: [has(team)]
  odd: [global(), "global( )"]
- kinds: *global
  fields: .
  usual: [{applyOnForward: true}, {applyOnForward: true, doNotTrack: true}, {applyOnForward: true, preDNAT: true}]
  odd:
    - {applyOnForward: false, doNotTrack: false, preDNAT: false}
    - {doNotTrack: true}
    - {preDNAT: true}
    - {applyOnForward: true, doNotTrack: true, preDNAT: true}
    - {applyOnForward: true, preDNAT: true, egress: [{action: Allow}]}
    - {applyOnForward: true, preDNAT: true, egress: []}
    - {applyOnForward: true, preDNAT: true, types: [Ingress, Egress]}
- kinds: NetworkPolicy StagedNetworkPolicy
  fields: .
  odd: [{applyOnForward: true}, {namespaceSelector: all()}]

# Every field of a rule, in both directions
- under: &rules spec.ingress[] spec.egress[]
  fields: .
  with: &allow {action: Allow}
  usual:
    - {action: Log, metadata: {annotations: {ticket: "17"}}}
    - {action: Pass, protocol: ICMP, ipVersion: 4, icmp: {type: 8, code: 0}, notICMP: {type: 3, code: 4}}
    - {action: Deny, notProtocol: UDP}
  odd:
    - {http: {methods: [GET], paths: [{exact: /a}, {prefix: /b}]}}
    - {source: {services: {name: dns, namespace: kube-system}}}
    - {destination: {services: {name: dns, namespace: kube-system}}}
    - {source: {services: {name: dns}}}
    - {destination: {services: {name: dns}}}
- under: *rules
  fields: source destination
  with: &tcp {action: Allow, protocol: TCP}
  usual:
    - {nets: [192.0.2.0/24], notNets: [192.0.2.0/30], ports: [80, "8000:8080", http], notPorts: [8008]}
    - {selector: has(a), notSelector: has(b), namespaceSelector: all(), serviceAccounts: {names: [web], selector: has(c)}}

# Edges
- kinds: &one GlobalNetworkPolicy
  fields: order
  odd: [0, -1, 100.0, 0.1, 1.0e+21, 1.0e-7, 9007199254740993, first, true, null, [1]]
- kinds: *one
  fields: order
  differs: Text for a number or a boolean
  odd: ["100", "10.5"]
- kinds: *one
  fields: selector
  odd: ["", " ", "((", "a == 'global()'", "global( )", "!global()", "a == '<1100 x b>'", 1]
- kinds: *one
  fields: types
  odd: [[], [ingress], [Egress, Ingress], [Ingress, Egress, Ingress], [""], Ingress, null]
- kinds: *one
  fields: performanceHints
  odd: [[], [Other], [AssumeNeededOnEveryNode, AssumeNeededOnEveryNode]]
- kinds: *one
  fields: tier
  odd: ["", Default, null]
- kinds: *one
  under: metadata
  fields: name
  odd: [<own>-<231 x a>, <own>-<232 x a>, <own>-<239 x a>, <own>-<240 x a>, <own>_a, <own>., default.default.<own>]
- kinds: *one
  under: metadata
  fields: labels
  odd: [{projectcalico.org/tier: default}, {projectcalico.org/tier: other}, {a b: c}]
- kinds: *one
  under: .
  fields: .
  name: tier-a.<own>
  odd: [{spec: {tier: tier-a}, metadata: {labels: {projectcalico.org/tier: other}}}]
- kinds: *one
  fields: ingress egress
  odd: [[], null, [{}], [{action: Deny}, {action: Deny}], {action: Allow}, [Allow], [null]]
- kinds: *one
  fields: .
  odd: [{ingress: [*allow], egress: [*allow]}, {types: [Ingress], egress: [*allow]}, {rules: []}]
- kinds: *one
  under: &rule spec.ingress[]
  fields: action
  odd: [allow, Accept, "", null]
- kinds: *one
  under: *rule
  fields: protocol notProtocol
  with: *allow
  usual: [TCP, UDP, SCTP]
  odd: [ICMP, ICMPv6, UDPLite, tcp, GRE, "", 0, 1, 255, 256, -1, "6", "006", "256", "6:6", 6.5, true, null]
- kinds: *one
  under: *rule
  fields: ipVersion
  with: *allow
  usual: [4]
  odd: [6, 0, 5, null]
- kinds: *one
  under: *rule
  fields: .
  with: *allow
  odd:
    - {protocol: ICMP, ipVersion: 6}
    - {protocol: ICMPv6, ipVersion: 4}
    - {protocol: ICMPv6, ipVersion: 6, icmp: {type: 128}}
    - {notProtocol: ICMP, ipVersion: 6}
    - {notProtocol: ICMPv6, ipVersion: 4}
    - {protocol: 1, ipVersion: 6}
    - {protocol: 1, icmp: {type: 8}}
    - {protocol: TCP, icmp: {type: 8}}
    - {protocol: TCP, notICMP: {type: 8}}
    - {icmp: {}}
    - {protocol: TCP, notProtocol: TCP}
    - {ipVersion: 6, source: {nets: [192.0.2.0/24]}}
    - {ipVersion: 4, destination: {notNets: ["2001:db8::/32"]}}
    - {ipVersion: 6, source: {nets: ["2001:db8::/32"]}}
    - {source: {nets: [192.0.2.0/24]}, destination: {nets: ["2001:db8::/32"]}}
    - {source: {nets: [192.0.2.0/24], notNets: ["2001:db8::/32"]}}
    - {protocol: ICMPv6, source: {nets: [192.0.2.0/24]}}
    - {destination: {ports: [80]}}
    - {destination: {ports: [http]}}
    - {source: {notPorts: [http]}}
    - {destination: {ports: [http, 80]}}
    - {notProtocol: UDP, destination: {ports: [80]}}
    - {protocol: ICMP, destination: {ports: [http]}}
    - {protocol: UDPLite, source: {ports: [80]}}
    - {protocol: 6, destination: {ports: [80]}}
    - {protocol: "132", destination: {ports: [80]}}
    - {protocol: 47, destination: {notPorts: [80]}}
    - {protocol: 6, http: {methods: [GET]}}
    - {protocol: UDP, http: {}}
    - {action: Deny, http: {}}
    - {source: {}, destination: null}
    - {source: all()}
    - {ports: [80]}
    - {Source: {Nets: [192.0.2.0/24]}}
- kinds: *one
  under: *rule
  fields: icmp notICMP
  with: {action: Allow, protocol: ICMP}
  odd: [{}, {type: 0}, {type: 254, code: 255}, {type: 255}, {type: -1}, {type: 3, code: 256}, {code: 0}]
- kinds: *one
  under: *rule
  fields: source.nets destination.notNets
  with: *allow
  odd: [[0.0.0.0/0], ["::/0"], ["0::/0"], [192.0.2.1], [192.0.2.1/24], [192.0.2.1/32], ["2001:DB8::/32"], [""], [banana],
        [192.0.2.0/24, 192.0.2.0/24], [192.0.2.0/24, "2001:db8::/32"], ["::ffff:192.0.2.0/120"], 192.0.2.0/24]
- kinds: *one
  under: *rule
  fields: destination.notNets
  with: *allow
  differs: Values that mean nothing
  odd: [[0.0.0.0/00]]
- kinds: *one
  under: *rule
  fields: destination.ports source.notPorts
  with: *tcp
  odd: [[0], [1], [65535], [65536], [-1], ["80"], ["080"], ["80:80"], ["90:80"], ["0:80"], ["1:65536"], ["80:"], [80-90], ["-1"], [HTTP_2.x],
        [<15 x a>], [<16 x a>], [""], [a b], [80, 80], [80.5], [true], 80]
- kinds: *one
  under: *rule
  fields: source.selector source.notSelector source.namespaceSelector source.serviceAccounts.selector
  with: *allow
  odd: ["", "((", global(), " global( ) ", (global()), "global() && has(a)", "!global()", "a == 'global('"]
- kinds: *one
  under: *rule
  fields: source.serviceAccounts
  with: *allow
  odd: [{}, {names: []}, {names: [A b, ""]}, {names: [a, a]}]
- kinds: NetworkPolicy
  under: spec.egress[]
  fields: destination
  with: *tcp
  odd: [{services: {}}, {services: {name: DNS}}, {services: {name: dns, namespace: a_b}}]
- kinds: NetworkPolicy
  under: spec.egress[]
  fields: destination.ports destination.notPorts
  with: &to_service {action: Allow, protocol: TCP, destination: {services: {name: dns}}}
  odd: [[53], []]
- kinds: NetworkPolicy
  under: spec.egress[]
  fields: .
  with: *to_service
  odd:
    - {destination: {nets: [192.0.2.0/24]}}
    - {destination: {notNets: [192.0.2.0/24]}}
    - {destination: {selector: all()}}
    - {destination: {notSelector: all()}}
    - {destination: {namespaceSelector: all()}}
    - {destination: {serviceAccounts: {}}}
- kinds: NetworkPolicy
  under: *rule
  fields: source
  with: *tcp
  odd: [{services: {name: dns}, ports: [53]}, {services: {name: dns}, selector: all()}]
- kinds: NetworkPolicy
  under: *rule
  fields: http
  with: *allow
  odd:
    - {}
    - {methods: [GET, GET]}
    - {methods: [get, ""]}
    - {methods: [a, b, c, d, e, f, g, h, i, j, k, l, m, "n", o, p, q, r, s, t, u]}
    - {paths: [{}]}
    - {paths: [{exact: /a, prefix: /a}]}
    - {paths: [{exact: "", prefix: /a}]}
    - {paths: [{exact: a}]}
    - {paths: [{prefix: "/a?b"}]}
    - {paths: [{prefix: /a b}]}
    - {paths: [{exact: /<1024 x a>}]}
- kinds: NetworkPolicy
  under: *rule
  fields: metadata
  with: *allow
  odd: [{}, {annotations: {}}, {annotations: {a b: c}}, {annotations: {Example.org/A: b c}}, {labels: {a: b}}]
- kinds: NetworkPolicy
  under: *rule
  fields: metadata.annotations
  with: *allow
  odd: [{a: <262144 x b>}]
- kinds: *one
  under: *rule
  fields: source.nets destination.notNets destination.ports source.notPorts
  with: *tcp
  differs: Empty list in a rule
  odd: [[]]

# Over a stored policy
- kinds: &enforced GlobalNetworkPolicy NetworkPolicy
  fields: .
  stored: &stored {spec: {order: 5, types: [Ingress], ingress: [{action: Deny}]}}
  odd: &edits [{egress: [*allow]}, {ingress: [*allow]}, {order: 6, types: [Egress]}, {tier: tier-a}, {ingress: [{action: allow}]}]
- kinds: *enforced
  fields: .
  stored: *stored
  patch: true
  differs: Default tier in a patch
  odd: *edits
