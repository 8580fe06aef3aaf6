---
- name: Wait for BGP
  ansible.builtin.import_tasks: wait.yml
