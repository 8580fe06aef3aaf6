---
# The machine w3 was replaced. Its blocks, its tunnel addresses and its router peering are left, and a pod on w2 has
# borrowed one of its addresses.
provisioner:
  playbooks:
    prepare: ../shared/fill_ipam.yml
  inventory:
    group_vars:
      all:
        lab_objects:
          - apiVersion: projectcalico.org/v3
            kind: BGPPeer
            metadata: {name: w3-router}
            spec: {node: w3, peerIP: 203.0.113.1, asNumber: 65001}
