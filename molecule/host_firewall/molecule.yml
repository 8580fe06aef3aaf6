---
# A firewall is staged, enforced and taken off again.
provisioner:
  inventory:
    hosts:
      all:
        children:
          kube_control_plane: {hosts: {cp1: {}}}
          kube_node: {hosts: {w1: {}}}
    group_vars:
      all:
        lab_datastore: "{{ lookup('env', 'TORTIE_DATASTORES') | default('kubernetes', true) | split | last }}"
        lab_arguments: [--datastore, "{{ lab_datastore }}"]
        lab_objects:
          - {kind: ClusterInformation, metadata: {name: default}, spec: {calicoVersion: v3.31.5}}
          - {kind: Node, metadata: {name: cp1}, spec: {bgp: {ipv4Address: 192.0.2.10/24}}}
          - {kind: Node, metadata: {name: w1}, spec: {bgp: {ipv4Address: 192.0.2.11/24}}}
        ansible_connection: local
        calico_connection: "{{ lab[lab_datastore].connection }}"
        calico_common_cni_config_dir: "{{ lab_state }}/none"
        calico_host_firewall_allow:
          kube_node: [443]
scenario:
  test_sequence: [create, converge, verify, destroy]
