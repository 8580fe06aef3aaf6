---
- name: Check the cluster
  hosts: k8s_cluster
  gather_facts: false
  roles: [calico_datastore_wait, calico_preflight]

- name: Configure the route reflectors
  hosts: calico_rr
  gather_facts: false
  roles: [calico_route_reflector]

- name: Peer with them, and turn the mesh off
  hosts: k8s_cluster
  gather_facts: false
  roles: [calico_peering]
