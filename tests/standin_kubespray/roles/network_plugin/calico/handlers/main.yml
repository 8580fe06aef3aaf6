---
- name: Stock handler
  ansible.builtin.debug:
    msg: reached
