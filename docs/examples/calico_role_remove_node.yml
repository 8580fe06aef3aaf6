---
- name: Show what calico_remove_node would remove
  tortie.calico.calico_role_remove_node:
  check_mode: true
  vars:
    calico_remove_node_name: worker9
