---
- name: Count the time spent
  ansible.builtin.set_fact:
    _calico_bgp_check_so_far: "{{ _calico_bgp_check_spent | float + _calico_bgp_check_slice | float }}"

- name: Start from a fresh read
  ansible.builtin.include_tasks: round.yml
  vars:
    _calico_bgp_check_spent: "{{ _calico_bgp_check_so_far }}"
