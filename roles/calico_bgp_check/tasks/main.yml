---
- name: Check BGP on this node
  when: calico_bgp_check_network_backend == 'bird'
  block:
    # A worker's own credentials can't read the peerings.
    - name: Choose a control plane host
      ansible.builtin.import_role:
        name: calico_common
        tasks_from: choose
        rolespec_validate: false

    - name: Check with its help, or without
      vars:
        _calico_bgp_check_reader: "{{ _calico_chosen | default('') }}"
        _calico_stand_in: "{{ _calico_bgp_check_reader }}"
      block:
        - name: Look at the control plane
          ansible.builtin.import_role:
            name: calico_common
            tasks_from: cluster
            rolespec_validate: false
          when: _calico_bgp_check_has_reader

        - name: Wait for BGP
          ansible.builtin.import_tasks: wait.yml
