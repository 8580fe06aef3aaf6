---
- name: Stock reflector peerings
  ansible.builtin.debug:
    msg: reached
