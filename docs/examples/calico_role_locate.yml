---
- name: Find this host's credentials
  tortie.calico.calico_role_locate:
