---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_pool_migration.ask }}"

- name: Move
  ansible.builtin.import_tasks: move.yml
  vars:
    _calico_asked: true
