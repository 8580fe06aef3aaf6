---
- name: Write
  ansible.builtin.import_tasks: write.yml

- name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
  ansible.builtin.include_tasks: again.yml
  run_once: true
  when: _calico_host_firewall.ask is defined
