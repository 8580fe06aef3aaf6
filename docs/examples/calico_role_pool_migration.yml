---
- name: Show what a move to another pool would do
  tortie.calico.calico_role_pool_migration:
  check_mode: true
  vars:
    calico_pool_migration_from: default-pool
    calico_pool_migration_name: wide-pool
    calico_pool_migration_cidr: 10.232.0.0/16
    calico_pool_migration_outside_pod_range: true
