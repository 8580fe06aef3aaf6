---
- name: Show what calico_route_reflector would change
  tortie.calico.calico_role_reflector:
  vars:
    cluster_id: 1.0.0.1
  check_mode: true
