---
- name: Wait
  ansible.builtin.import_tasks: wait.yml

- name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
  ansible.builtin.include_tasks: again.yml
  run_once: true
  when: _calico_datastore_wait_result.ask is defined
