---
- name: Wait for the datastore
  tortie.calico.calico_role_wait:
