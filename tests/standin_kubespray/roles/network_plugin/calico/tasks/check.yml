---
- name: Stock check
  ansible.builtin.debug:
    msg: reached
