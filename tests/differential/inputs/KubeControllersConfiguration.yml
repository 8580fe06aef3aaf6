---
# Only one can be stored at a time, so each value sets much.
- fields: .
  name: default
  usual:
    - {logSeverityScreen: Warning, healthChecks: Disabled, etcdV3CompactionPeriod: 600s}
    - {prometheusMetricsPort: 0, debugProfilePort: 9095}
  odd: [{}, {logSeverityScreen: Trace}, {logSeverityScreen: None}, {healthChecks: "true"}, {prometheusMetricsPort: 65536}, {debugProfilePort: -1},
        {etcdV3CompactionPeriod: soon}]
- fields: controllers
  name: default
  usual:
    - {node: {reconcilerPeriod: 90s, syncLabels: Enabled, leakGracePeriod: 0s, hostEndpoint: {autoCreate: Enabled, createDefaultHostEndpoint: Disabled}}}
    - {policy: &period {reconcilerPeriod: 1h}, workloadEndpoint: *period, serviceAccount: *period, namespace: *period}
    - {loadBalancer: {assignIPs: RequestedServicesOnly}}
  odd: [{node: {}, policy: {}, loadBalancer: {}}, {policyMigration: {}}, {policyMigration: {enabled: Disabled}}, {loadBalancer: {assignIPs: All}},
        {node: {syncLabels: enabled}}, {node: {syncLabels: Disabled}}, {node: {hostEndpoint: {createDefaultHostEndpoint: Other}}}]
- fields: controllers.node.hostEndpoint.templates
  name: default
  odd:
    - [&template {generateName: uplink, interfaceCIDRs: [192.0.2.0/24], interfacePattern: eth.*, labels: {a: b}, nodeSelector: has(a)}]
    - [*template, *template]
    - [{generateName: uplink}]
    - [{interfacePattern: eth0}]
    - [{generateName: uplink, interfaceCIDRs: [192.0.2.1, 192.0.2.1]}]
- fields: controllers.node.hostEndpoint.templates[]
  name: default
  differs: Values that mean nothing
  odd: [{generateName: uplink, interfaceCIDRs: [banana]}, {generateName: uplink, interfacePattern: "(", nodeSelector: "(("}]
- fields: healthChecks
  odd: [Enabled]
