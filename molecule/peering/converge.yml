---
- name: Configure Calico
  hosts: all
  gather_facts: false
  vars:
    calico_on_harm: fail
  tasks:
    - name: Check the inventory and the cluster
      ansible.builtin.import_role:
        name: calico_preflight

    - name: Wait for the datastore
      ansible.builtin.import_role:
        name: calico_datastore_wait

    - name: Write the settings and pools
      ansible.builtin.import_role:
        name: calico_config

    - name: Write the peerings
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: peerings

    - name: Configure the reflectors
      ansible.builtin.import_role:
        name: calico_route_reflector
      when: "'calico_rr' in group_names"

    - name: Turn the mesh off, and prune
      ansible.builtin.import_role:
        name: calico_peering
