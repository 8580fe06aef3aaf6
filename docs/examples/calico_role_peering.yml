---
- name: Plan the mesh setting
  tortie.calico.calico_role_peering:
    whole_inventory: true
    steps: [mesh]
    plan_only: true
