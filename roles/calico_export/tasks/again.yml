---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_export.ask }}"

- name: Export
  ansible.builtin.import_tasks: export.yml
  vars:
    _calico_asked: true
