---
- name: "Step: {{ _calico_migration_step }}"  # noqa: run-once[task]
  calico_role_migration:
    step: "{{ _calico_migration.steps[_calico_migration_index] }}"
    asked: true
  run_once: true
  delegate_to: "{{ _calico_migration.writer }}"

- name: Check the sessions
  ansible.builtin.import_tasks: wait.yml
