---
- name: Wait until each node has exactly its expected sessions
  ansible.builtin.import_role:
    name: calico_bgp_check
    tasks_from: wait
    rolespec_validate: false
  vars:
    calico_bgp_check_wait_for: exact
    calico_bgp_check_timeout: "{{ calico_migration_timeout }}"
    calico_bgp_check_ignore_peers: "{{ _calico_migration_ignored }}"
    # The plan isolates no node, but may be the cure for one that is isolated already.
    _calico_bgp_check_ignore_isolation: true
    _calico_bgp_check_read_timeout: "{{ [[_calico_bgp_check_left | float, 60] | min, _calico_bgp_check_round | float] | max }}"
  when: _calico_node_name | string not in _calico_migration_ignored
