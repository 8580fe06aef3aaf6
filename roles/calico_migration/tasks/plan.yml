---
- name: Check the inventory  # noqa: run-once[task]
  calico_report:
    problems: "{{ _calico_migration_rules | selectattr('when') | map(attribute='msg') | list }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"

- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
    rolespec_validate: false

- name: Work out the inventory's peerings
  ansible.builtin.include_role:
    name: calico_peering
    tasks_from: plan
  vars:
    calico_peering_hosts: "{{ _calico_cluster_hosts }}"
  when: calico_migration_to == 'route_reflectors'

- name: Plan the migration  # noqa: run-once[task]
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  block:
    - name: Check the topology after each step
      calico_migration_plan:
        connection: "{{ _calico_cluster_connection }}"
        to: "{{ calico_migration_to }}"
        peerings: "{{ calico_peering_plan.definitions if calico_migration_to == 'route_reflectors' else omit }}"
        reflectors: "{{ calico_peering_plan.reflectors if calico_migration_to == 'route_reflectors' else omit }}"
        remove_labels: "{{ _calico_migration_labels if calico_migration_to == 'mesh' else omit }}"
      register: _calico_migration_planned

    - name: Show the plan
      ansible.builtin.debug:
        msg: "{{ _calico_migration_names or 'Nothing is left to do.' }}"
      changed_when: ansible_check_mode and _calico_migration_names | length > 0
