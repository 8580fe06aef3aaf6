---
- name: Remove the old node
  hosts: datastores
  gather_facts: false
  roles:
    - role: calico_remove_node
      calico_remove_node_name: w3
