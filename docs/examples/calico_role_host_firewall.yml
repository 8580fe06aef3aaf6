---
- name: Show what the firewall would be
  tortie.calico.calico_role_host_firewall:
    whole_inventory: true
    with_groups: true
  check_mode: true
