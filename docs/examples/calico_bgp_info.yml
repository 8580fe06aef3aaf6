---
- name: Report this node's BGP sessions
  tortie.calico.calico_bgp_info:
  register: bgp

- name: Wait up to two minutes for BGP to come up
  tortie.calico.calico_bgp_info:
    wait_for: any
    timeout: 120
