---
- name: Show what calico_config would change
  tortie.calico.calico_role_config:
  check_mode: true
