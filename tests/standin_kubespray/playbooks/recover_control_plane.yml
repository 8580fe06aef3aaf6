---
- name: Install again
  ansible.builtin.import_playbook: cluster.yml
