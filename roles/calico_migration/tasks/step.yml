---
- name: "Step: {{ _calico_migration_step.name }}"  # noqa: run-once[task]
  calico_resource:
    connection: "{{ _calico_cluster_connection }}"
    definition: "{{ _calico_migration_step.definitions }}"
    state: "{{ _calico_migration_step.state }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"

- name: Check the sessions
  ansible.builtin.import_tasks: wait.yml
