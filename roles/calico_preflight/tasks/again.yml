---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_preflight.ask }}"

- name: Check again
  ansible.builtin.import_tasks: check.yml
  vars:
    _calico_asked: true
