---
- name: Settle the credentials
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: host_on_etcd
  vars:
    _calico_host_paths: "{{ _calico_route_reflector_legacy_files }}"

- name: Require a cluster ID
  calico_report:
    problems:
      - >-
        Route reflector {{ inventory_hostname }} has no cluster ID. Set cluster_id (or calico_route_reflector_cluster_id)
        on it to an IPv4 address, such as 1.0.0.1.
  when:
    - calico_route_reflector_state == 'present'
    - calico_route_reflector_cluster_id in ['', none]

- name: Remove the legacy service
  ansible.builtin.include_tasks: legacy.yml
  when: _calico_common_host.existing | length > 0

- name: Remove the reflector
  ansible.builtin.include_tasks: absent.yml
  when: calico_route_reflector_state == 'absent'

- name: Write with this host's credentials
  ansible.builtin.include_tasks: write.yml
  vars:
    _calico_route_reflector_connection: "{{ _calico_connection }}"
  when: calico_route_reflector_state == 'present' and _calico_has_credentials

- name: Let the control plane write
  ansible.builtin.include_tasks: from_control_plane.yml
  when: calico_route_reflector_state == 'present' and not _calico_has_credentials
