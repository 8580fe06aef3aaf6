---
- name: Free every address whose pod or node is gone
  tortie.calico.calico_ipam_release:
    leaked: true

- name: Free an address that was assigned by hand
  tortie.calico.calico_ipam_release:
    addresses: [10.233.64.7]
    force: true
