---
- name: Apply the preflight rules
  ansible.builtin.import_role:
    name: calico_preflight
    tasks_from: inspect
    rolespec_validate: false
  vars:
    calico_preflight_timeout: "{{ calico_doctor_timeout }}"

# A rescue would not do: when a run_once task fails, Ansible drops every other host.
- name: Compare the settings and the peerings  # noqa: ignore-errors
  ignore_errors: true
  block:
    - name: Work out the inventory's settings
      ansible.builtin.import_role:
        name: calico_config
        tasks_from: plan
        rolespec_validate: false

    - name: Find the settings that differ  # noqa: run-once[task]
      calico_resource:
        connection: "{{ _calico_cluster_connection }}"
        definition: "{{ _calico_config_planned.definitions }}"
        timeout: "{{ calico_doctor_timeout }}"
      check_mode: true
      changed_when: false
      run_once: true
      delegate_to: "{{ _calico_control_plane }}"
      when: "'definitions' in _calico_config_planned and not _calico_config_cluster.unknown"
      register: _calico_doctor_settings

    - name: Work out the inventory's peerings
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: read
        rolespec_validate: false
      vars:
        _calico_peering_steps: [peerings]
