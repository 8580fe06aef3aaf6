---
- name: Stock reflector role
  ansible.builtin.debug:
    msg: reached
