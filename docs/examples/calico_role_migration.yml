---
- name: Plan the way to the mesh
  tortie.calico.calico_role_migration:
    whole_inventory: true
    batch_settings: true
  vars:
    calico_migration_to: mesh
    calico_network_backend: bird
