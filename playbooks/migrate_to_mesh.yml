---
- name: Move the cluster from route reflectors to the node-to-node mesh
  # Kubespray's groups, by their old names too. A plain list would warn of each one that is missing.
  hosts: ~^(k8s[-_]cluster|kube[-_](control_plane|master|node)|calico[-_]rr)$
  become: true
  gather_facts: false
  strategy: linear
  roles:
    - role: calico_migration
      calico_migration_to: mesh
