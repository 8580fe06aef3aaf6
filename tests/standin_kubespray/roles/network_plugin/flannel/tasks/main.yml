---
- name: Stock flannel
  ansible.builtin.debug:
    msg: reached
