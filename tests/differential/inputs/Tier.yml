---
- fields: order
  usual: [100, 0, 10.5, -1, 1000000, 20000000]
  odd: [null, first, 1.0e+30]
- fields: defaultAction
  usual: [Deny, Pass]
  odd: [Allow, Log, pass, "", null]
- under: metadata
  fields: labels annotations
  usual: [{team: a}]
  odd: [{a b: c}]
- under: metadata
  fields: name
  odd: [a.<own>, <own>-<49 x a>, <own>-<50 x a>, <own>-A]
- fields: .
  name: default
  stored: {spec: {order: 1000000, defaultAction: Deny}}
  odd: [{}, {order: 5}, {defaultAction: Pass}]
# calicoctl makes these itself before it applies anything, so only an update shows its verdict.
- fields: .
  name: adminnetworkpolicy
  stored: &made {spec: {order: 1000, defaultAction: Pass}}
  odd: &built_in [{}, {order: 1000}, {order: 1000, defaultAction: Pass}, {order: 10000000}, {order: 10000000, defaultAction: Pass}]
- {fields: ., name: baselineadminnetworkpolicy, stored: &last {spec: {order: 10000000, defaultAction: Pass}}, odd: *built_in}
- {fields: ., name: kube-admin, stored: *made, odd: *built_in}
- {fields: ., name: kube-baseline, stored: *last, odd: *built_in}
- fields: .
  stored: &stored {spec: {order: 5, defaultAction: Pass}}
  odd: [{}, {order: 6}]
- fields: .
  stored: *stored
  patch: true
  odd: [{order: 6}, {defaultAction: Deny}]
