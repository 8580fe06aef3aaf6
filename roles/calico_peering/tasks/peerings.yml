---
- name: Write the peerings, and leave the mesh as it is
  ansible.builtin.import_tasks: apply.yml
  vars:
    _calico_peering_steps: [peerings]
