---
# Every task here costs time on every run, even when it is skipped. Rare work belongs in unusual.yml.
- name: Look at the host
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: host
  vars:
    _calico_host_paths: "{{ _calico_route_reflector_legacy_files }}"

# Before the include, because a skipped task would overwrite the result that the include registers.
- name: Write with this host's credentials
  ansible.builtin.import_tasks: write.yml
  vars:
    _calico_route_reflector_connection: "{{ _calico_connection }}"
  when: >-
    calico_route_reflector_state == 'present' and calico_route_reflector_cluster_id not in ['', none]
    and _calico_has_credentials and not _calico_may_be_on_etcd and not _calico_common_host.existing

- name: Handle a removal, a legacy service, a missing cluster ID, or credentials that are missing or in doubt
  ansible.builtin.include_tasks: unusual.yml
  when: _calico_route_reflector_result is skipped
