---
# A host endpoint that would cut off ssh is refused. With the rule that the refusal names, it is written.
provisioner:
  inventory:
    group_vars:
      all:
        lab_arguments: [--datastore, etcd]
        lab_objects:
          - {kind: ClusterInformation, metadata: {name: default}, spec: {calicoVersion: v3.31.5}}
        endpoint: {kind: HostEndpoint, metadata: {name: gateway}, spec: {node: gateway, interfaceName: "*"}}
        way_in: [{port: 2222, source: 203.0.113.9}]
scenario:
  test_sequence: [create, converge, destroy]
