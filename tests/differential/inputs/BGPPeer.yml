---
- fields: peerIP
  usual: [192.0.2.1, "2001:db8::1", "192.0.2.1:1790", "[2001:db8::1]:1790"]
  odd: ["", banana, 192.0.2.1/32, 192.0.2.256, 192.0.02.1, 192.0.2, " 192.0.2.1", "192.0.2.1:0", "192.0.2.1:65535",
        "192.0.2.1:65536", "192.0.2.1:0179", "192.0.2.1:", "192.0.2.1:+1", "[192.0.2.1]:179", "[2001:db8::1]",
        "2001:DB8:0::1", "2001:db8::1:179", "fe80::1%eth0", "::ffff:192.0.2.1", "[::ffff:192.0.2.1]:179", "::", 0.0.0.0,
        "1:2:3:4:5:6:7::", "1::2::3", "2001:00db8::1", router.example.org, "192.0.2.1:<60 x 0>179", 1, null, [192.0.2.1]]
- fields: asNumber localASNumber
  usual: [64512, "65001", "1.10", 4294967295]
  odd: [0, "0", -1, 4294967296, "4294967296", "65536.1", "65535.65535", "1.", "1.2.3", "", AS1, "+1", "007", " 1", 1.5, true, null]
- fields: node
  usual: [node-1, node-1.example.org]
  odd: ["", Node-1, node_1, -node, node., a..b, <253 x a>, <254 x a>, 17, true]
- fields: nodeSelector
  usual: [all(), "rack == 'a'", has(rack), "!has(rack) && zone in {'a', \"b\"}"]
  odd: ["", " ", "((", (), global(), "global() && all()", "all( )", "all ()", "has( a )", has(), "has(a b)", "has(a/b.c-d_e)",
        "!all()", "!!has(a)", "! ! has(a)", "!(a == 'b')", "a = 'b'", "a == b", "a == 1", "a=='b'", "a == 'b", "a == ''", "a == \"it's\"",
        "'b' == a", "a != 'b' || c == 'd'", "a == 'b' | c == 'd'", "a == 'b' & c == 'd'", "a == 'b' and c == 'd'", "a == 'b' &&",
        "a == 'b' c == 'd'", "a in {}", "a in {'b',}", "a in {,}", "a in {'b' 'c'}", "a in ('b')", "a in{'b'}", "a not in {'b'}",
        "a notin {'b'}", "a not  in {'b'}", "a contains 'b'", "a contains'b'", "a starts with 'b'", "a startswith 'b'",
        "a ends with 'b'", "a ends 'b'", "a CONTAINS 'b'", "in in {'in'}", "has == 'a'", "all == 'a'", "contains contains 'a'",
        a, "a == 'b'\n", "a\t==\t'b'", "a == 'b\nc'", "a == 'é'", "é == 'a'", "a:b == 'c'", "((all()))", "(all()))", "ALL()",
        "<512 x a> == 'b'", "<513 x a> == 'b'", "has(<513 x a>)", "<40 x (>all()<40 x )>"]
- fields: nodeSelector peerSelector localWorkloadSelector
  odd: ["", "((", "a == '<4089 x b>'", "a == '<4090 x b>'", "a == '<3000 x \u00e9>'"]
- fields: peerSelector
  usual: [has(reflector)]
- fields: localWorkloadSelector
  with: {asNumber: 65001}
  usual: ["app == 'router'"]
  odd: ["((", "a == '<4090 x b>'"]
- fields: keepOriginalNextHop
  usual: [true, false]
  odd: [null, maybe, 2, []]
- fields: nextHopMode
  usual: [Auto, Self, Keep]
- fields: reversePeering
  usual: [Auto, Manual]
- fields: nextHopMode reversePeering
  odd: ["", auto, Other]
- fields: sourceAddress
  usual: [UseNodeIP, None]
  odd: ["", none, 192.0.2.1]
- fields: password
  usual: [{secretKeyRef: {name: bgp, key: peer}}, {secretKeyRef: {name: bgp, key: peer, optional: false}}]
  odd: [{}, {secretKeyRef: {}}, {secretKeyRef: {name: bgp}}, {secretKeyRef: {key: peer}}, {secretKeyRef: {name: "", key: A B}},
        {secretKeyRef: {name: bgp, key: peer, namespace: a}}, {secretKeyRef: null}, plain]
- fields: maxRestartTime keepaliveTime
  usual: [120s, 1h30m, 1.5s]
  odd: [0s, "0", -1s, +1s, 1500ms, 100us, 1ns, .5m, 1.s, 1d, "120", 120, "", 1 s, 1S, 2562047h, 2562048h, 1s1s, soon]
- fields: numAllowedLocalASNumbers
  usual: [0, 2]
  odd: [-1, 2147483647, 2147483648, -2147483649, 1.5, 2.0, many]
- fields: ttlSecurity
  usual: [0, 255]
  odd: [-1, 256]
- fields: reachableBy
  with: {peerIP: 192.0.2.1}
  usual: [198.51.100.1]
  odd: ["", "2001:db8::1", 198.51.100.0/24, "198.51.100.1:179", "::ffff:198.51.100.1", banana]
- fields: filters
  usual: [[filter-a], [filter-b, filter-a]]
  odd: [[], [filter-a, filter-a], [absent], [Filter], [""], [null], filter-a]
- fields: .
  odd:
    - {}
    - {node: node-1, nodeSelector: all()}
    - {node: "", nodeSelector: all()}
    - {peerIP: 192.0.2.1, peerSelector: all()}
    - {peerSelector: all(), asNumber: 65001}
    - {peerSelector: all(), asNumber: 0, peerIP: ""}
    - {peerSelector: all(), localASNumber: 65001}
    - {localWorkloadSelector: all()}
    - {localWorkloadSelector: all(), asNumber: 0}
    - {localWorkloadSelector: all(), asNumber: 65001, peerIP: 192.0.2.1}
    - {localWorkloadSelector: all(), peerSelector: all()}
    - {keepOriginalNextHop: true, nextHopMode: Keep}
    - {keepOriginalNextHop: false, nextHopMode: Keep}
    - {reachableBy: 198.51.100.1}
    - {reachableBy: 198.51.100.1, peerSelector: all()}
    - {reachableBy: "2001:db8::2", peerIP: "[2001:db8::1]:179"}
    - {reachableBy: 198.51.100.1, peerIP: "[2001:db8::1]:179"}
    - {peerIp: 192.0.2.1, ASNUMBER: 65001}
    - {peerAddress: 192.0.2.1}
    - {peerAddress: null}
- fields: .
  stored: {spec: {peerIP: 192.0.2.1, asNumber: 65001, filters: [filter-a], password: {secretKeyRef: {name: bgp, key: a}}}}
  odd: &updates
    - {peerSelector: all()}
    - {peerSelector: all(), peerIP: null, asNumber: null}
    - {asNumber: "1.10", filters: [filter-b]}
    - {password: {secretKeyRef: {key: b}}}
    - {reachableBy: 198.51.100.1}
    - {asNumber: 0, filters: []}
- fields: .
  stored: {spec: {peerIP: 192.0.2.1, asNumber: 65001, filters: [filter-a], password: {secretKeyRef: {name: bgp, key: a}}}}
  patch: true
  odd: *updates
- fields: .
  differs: Text for a number or a boolean
  odd: [{ttlSecurity: "2"}, {keepOriginalNextHop: "true"}, {keepOriginalNextHop: "no"}, {keepOriginalNextHop: 1}, {maxRestartTime: 0}]
- fields: asNumber
  differs: Decimal AS number
  odd: [65001.0]

# Metadata is the same in every kind.
- under: metadata
  fields: name
  odd: [a.b-c, "0", 17, <253 x a>, <254 x a>, "", Peer, peer_1, peer-, .peer, a..b, a/b, "a:b", "a b", é]
- under: metadata
  fields: labels annotations
  usual: [{rack: a}, {example.org/Rack_1.x: ""}, {projectcalico.org/own: a, other: b}]
  odd: [{}, {"": a}, {/a: b}, {a/: b}, {a/b/c: d}, {Example.org/a: b}, {-a: b}, {a b: c}, {<63 x a>: b}, {<64 x a>: b},
        {<253 x a>/b: c}, {<254 x a>/b: c}, {a: b c}, {a: -b}, {a: <63 x b>}, {a: <64 x b>}, {a: "<é>&\"\n"}, {a: 1}, {a: true},
        {a: [b]}, [a], a]
- under: metadata
  fields: annotations
  odd: [{a: <100000 x b>}, {a: <262144 x b>}]
- under: metadata
  fields: annotations
  differs: Large annotations
  odd: [{a: <200000 x b>}]
- under: metadata
  fields: .
  odd: [{namespace: ""}, {uid: 5e1f0c52-0000-4000-8000-000000000001}, {resourceVersion: "17"},
        {creationTimestamp: "2020-01-01T00:00:00Z"}, {creationTimestamp: null}, {finalizers: [example.org/hold]}, {generation: 3},
        {lables: {}}]
- under: .
  fields: .
  odd: [{spec: null}, {spec: []}, {spec: text}, {specs: {}}, {apiVersion: v1}]
- under: .
  fields: .
  differs: Manifests for kubectl
  odd: [{apiVersion: crd.projectcalico.org/v1}, {metadata: {namespace: default}}]
- under: metadata
  fields: labels annotations
  stored: {metadata: {labels: {a: b, c: d}, annotations: {a: b, c: d}}}
  patch: true
  odd: [{a: e}, {a: null}, null]
- under: metadata
  fields: labels
  stored: {metadata: {labels: {a: b}, annotations: {a: b}}}
  differs: Labels merge
  odd: [{c: d}]
