---
- name: Check each cluster and configure its reflector
  hosts: datastores
  gather_facts: false
  # Each host stands for a cluster of its own, and the first two roles run once for a batch.
  serial: 1
  roles:
    - calico_datastore_wait
    - calico_preflight
    - calico_route_reflector
