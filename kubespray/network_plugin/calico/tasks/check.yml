---
- name: Check the inventory and the cluster
  ansible.builtin.import_role:
    name: calico_preflight
