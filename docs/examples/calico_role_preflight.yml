---
- name: Check the inventory and the cluster
  tortie.calico.calico_role_preflight:
  vars:
    calico_preflight_warn_only: [ipv4_pool]
    cluster_id: 1.0.0.1
