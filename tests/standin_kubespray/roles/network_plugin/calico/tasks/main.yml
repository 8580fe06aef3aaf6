---
- name: Reach the stock install
  ansible.builtin.include_tasks: install.yml
