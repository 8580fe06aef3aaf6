---
# A cluster moves to a new IPv4 pool. The first run leaves the pods where they are, and a later one deletes the old pool.
provisioner:
  playbooks:
    prepare: ../shared/fill_ipam.yml
  inventory:
    group_vars:
      all:
        calico_pool_migration_from: default-pool
        calico_pool_migration_name: upper-pool
        calico_pool_migration_cidr: 10.233.96.0/19
        calico_pool_migration_block_size: 26
