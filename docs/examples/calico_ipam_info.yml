---
- name: Read how the addresses are used
  tortie.calico.calico_ipam_info:
  register: ipam

- name: Show what is wrong
  ansible.builtin.debug:
    msg: "{{ ipam.findings | map(attribute='msg') | list }}"

- name: Find who holds an address
  tortie.calico.calico_ipam_info:
    address: 10.233.64.7
