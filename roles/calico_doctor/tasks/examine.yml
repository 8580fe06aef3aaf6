---
# A failure with an error_kind goes into the report. Any other means that the module itself could not run.
- name: Examine the datastore
  ansible.builtin.include_tasks: datastore.yml
  when: _calico_chosen | length > 0

- name: Compare the datastore with the inventory
  ansible.builtin.include_tasks: drift.yml
  when: _calico_doctor_readable

- name: Examine BGP
  when: _calico_doctor_has_bgp
  block:
    - name: Work out the topology  # noqa: run-once[task]
      ansible.builtin.import_role:
        name: calico_bgp_check
        tasks_from: topology
        rolespec_validate: false
      vars:
        _calico_bgp_check_nodes: []
        _calico_bgp_check_read_timeout: "{{ calico_doctor_timeout }}"
      run_once: true
      when: _calico_doctor_readable

    - name: Keep the topology  # noqa: run-once[task]
      ansible.builtin.set_fact:
        _calico_doctor_topology: "{{ _calico_bgp_check_topology }}"
      run_once: true

    - name: Work out this node's sessions
      ansible.builtin.import_role:
        name: calico_bgp_check
        tasks_from: topology
        rolespec_validate: false
      vars:
        _calico_bgp_check_read_timeout: "{{ calico_doctor_timeout }}"
      when: "'summary' in _calico_doctor_topology and _calico_doctor_works"

    - name: Ask BIRD
      calico_bgp_info:
        socket_dir: "{{ calico_bgp_check_socket_dir or omit }}"
        node: "{{ calico_bgp_check_node_name }}"
        topology: "{{ _calico_bgp_check_topology if 'sessions' in _calico_bgp_check_topology else omit }}"
        use_datastore: false
        timeout: "{{ calico_doctor_timeout }}"
      when: _calico_doctor_works
      ignore_unreachable: true
      ignore_errors: true
      register: _calico_doctor_bird
      failed_when: _calico_doctor_bird is failed and 'error_kind' not in _calico_doctor_bird
