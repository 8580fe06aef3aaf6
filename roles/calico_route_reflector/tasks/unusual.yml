---
- name: Require a cluster ID
  calico_report:
    problems:
      - >-
        Route reflector {{ inventory_hostname }} has no cluster ID. Set cluster_id (or calico_route_reflector_cluster_id)
        on it to an IPv4 address, such as 1.0.0.1.
  when:
    - calico_route_reflector_state == 'present'
    - not calico_route_reflector_cluster_id

- name: Remove the legacy service
  ansible.builtin.include_tasks: legacy.yml
  when: _calico_common_host.existing | length > 0

- name: Bring the Node to its state
  ansible.builtin.include_tasks: "{{ calico_route_reflector_state }}.yml"
