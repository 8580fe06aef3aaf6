---
- name: Stock reset
  ansible.builtin.debug:
    msg: reached
