---
# Settled beforehand, so that a host whose turn came early still gets a look at the deadline.
- name: Plan this round
  ansible.builtin.set_fact:
    _calico_bgp_check_this: >-
      {%- set spent = _calico_bgp_check_spent | float -%}
      {%- set length = [spent, _calico_bgp_check_round | float] | max -%}
      {{ {'length': length, 'last': spent + length >= calico_bgp_check_timeout | float} }}

- name: Read the datastore
  ansible.builtin.import_tasks: topology.yml
  when: _calico_bgp_check_has_reader

- name: Wait for BIRD's sessions
  calico_bgp_info:
    socket_dir: "{{ calico_bgp_check_socket_dir or omit }}"
    node: "{{ calico_bgp_check_node_name }}"
    topology: "{{ _calico_bgp_check_topology if 'sessions' in _calico_bgp_check_topology else omit }}"
    use_datastore: false
    wait_for: "{{ calico_bgp_check_wait_for }}"
    ignore_peers: "{{ _calico_bgp_check_ignored }}"
    ignore_isolation: "{{ _calico_bgp_check_ignore_isolation | default(false) }}"
    timeout: "{{ 2 if ansible_check_mode else _calico_bgp_check_slice }}"
  register: calico_bgp_check_result
  failed_when: calico_bgp_check_result is failed and 'error_kind' not in calico_bgp_check_result

- name: Wait longer
  ansible.builtin.include_tasks: round.yml
  when:
    - calico_bgp_check_result.error_kind | default('') in ['timeout', 'connect']
    - not _calico_bgp_check_this.last
    - not ansible_check_mode
