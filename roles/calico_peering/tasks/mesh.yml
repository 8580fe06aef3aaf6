---
- name: Set the mesh
  ansible.builtin.import_tasks: apply.yml
  vars:
    _calico_peering_steps: [mesh]
