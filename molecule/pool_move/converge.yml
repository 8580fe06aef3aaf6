---
- name: Move each cluster
  hosts: datastores
  serial: 1
  gather_facts: false
  vars:
    calico_connection: "{{ lab[lab_datastore].connection }}"
  roles:
    - calico_pool_migration
