---
- name: Check BGP on this node
  when: calico_bgp_check_network_backend == 'bird'
  block:
    # A worker's own credentials can't read the peerings.
    - name: Look at the control plane
      ansible.builtin.import_role:
        name: calico_common
        tasks_from: cluster
        rolespec_validate: false

    - name: Wait for BGP
      ansible.builtin.import_tasks: wait.yml
