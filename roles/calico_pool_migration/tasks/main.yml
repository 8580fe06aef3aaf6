---
- name: Move
  ansible.builtin.import_tasks: move.yml

- name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
  ansible.builtin.include_tasks: again.yml
  run_once: true
  when: _calico_pool_migration.ask is defined

- name: Say what was done, and what is left to do  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: "{{ _calico_pool_migration.report }}"
  run_once: true
