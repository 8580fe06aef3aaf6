---
- name: Plan the way back to the mesh
  tortie.calico.calico_migration_plan:
    to: mesh
  register: plan
