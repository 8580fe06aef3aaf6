---
- name: Show which files an export would write
  tortie.calico.calico_role_export:
    dest: calico
  check_mode: true
