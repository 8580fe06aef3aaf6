---
- name: Configure the reflector with a worker's credentials
  hosts: datastores
  gather_facts: false
  roles:
    - calico_route_reflector
