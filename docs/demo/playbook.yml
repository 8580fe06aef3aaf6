---
- name: Check the cluster, and write the peerings
  hosts: k8s_cluster
  gather_facts: false
  roles: [calico_datastore_wait, calico_preflight]
  tasks:
    - name: Write the peerings
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: peerings

- name: Configure the route reflectors
  hosts: calico_rr
  gather_facts: false
  roles: [calico_route_reflector]

- name: Turn the mesh off
  hosts: k8s_cluster
  gather_facts: false
  roles: [calico_peering]
