---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_datastore_wait_result.ask }}"

- name: Wait
  ansible.builtin.import_tasks: wait.yml
  vars:
    _calico_asked: true
