---
# The machine w3 was replaced. Its Node, blocks, tunnel addresses and router peering are left in etcd, and a pod on w2
# has borrowed one of its addresses.
provisioner:
  playbooks:
    prepare: ../shared/fill_ipam.yml
  inventory:
    group_vars:
      all:
        lab_arguments: [--datastore, etcd]
        lab_objects:
          - apiVersion: projectcalico.org/v3
            kind: Node
            metadata: {name: w3}
            spec: {bgp: {ipv4Address: 192.0.2.3/24}}
          - apiVersion: projectcalico.org/v3
            kind: BGPPeer
            metadata: {name: w3-router}
            spec: {node: w3, peerIP: 203.0.113.1, asNumber: 65001}
