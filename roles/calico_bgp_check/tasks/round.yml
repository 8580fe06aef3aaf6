---
- name: Read the datastore
  ansible.builtin.import_tasks: topology.yml

- name: Wait for BIRD's sessions
  calico_bgp_info:
    socket_dir: "{{ calico_bgp_check_socket_dir or omit }}"
    node: "{{ calico_bgp_check_node_name }}"
    topology: "{{ omit if 'error_kind' in _calico_bgp_check_topology else _calico_bgp_check_topology }}"
    use_datastore: false
    wait_for: "{{ calico_bgp_check_wait_for }}"
    ignore_peers: "{{ calico_bgp_check_ignore_peers }}"
    ignore_isolation: "{{ _calico_bgp_check_ignore_isolation | default(false) }}"
    timeout: "{{ 2 if ansible_check_mode else _calico_bgp_check_slice }}"
  register: calico_bgp_check_result
  failed_when: calico_bgp_check_result is failed and 'error_kind' not in calico_bgp_check_result

- name: Wait longer
  ansible.builtin.include_tasks: again.yml
  when:
    - calico_bgp_check_result.error_kind | default('') in ['timeout', 'connect']
    - _calico_bgp_check_left | float > _calico_bgp_check_slice | float
    - not ansible_check_mode
