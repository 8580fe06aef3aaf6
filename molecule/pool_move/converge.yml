---
- name: Move each cluster
  hosts: datastores
  serial: 1
  gather_facts: false
  roles:
    - calico_pool_migration
