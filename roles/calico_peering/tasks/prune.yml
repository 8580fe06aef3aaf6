---
- name: Prune
  ansible.builtin.import_tasks: apply.yml
  vars:
    _calico_peering_steps: [prune]
