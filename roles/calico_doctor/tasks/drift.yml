---
- name: Apply the preflight rules
  ansible.builtin.import_role:
    name: calico_preflight
    tasks_from: inspect
    rolespec_validate: false
  vars:
    calico_preflight_timeout: "{{ calico_doctor_timeout }}"

- name: Compare the settings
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
      register: _calico_doctor_settings
  rescue:
    - name: Note why the settings can't be compared
      ansible.builtin.set_fact:
        _calico_doctor_settings: {problem: "{{ ansible_failed_result.msg }}"}

- name: Compare the peerings
  block:
    - name: Work out the inventory's peerings
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: plan
        rolespec_validate: false
  rescue:
    - name: Note why the peerings can't be compared
      ansible.builtin.set_fact:
        calico_peering_plan: {problem: "{{ ansible_failed_result.msg }}"}
