---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_remove_node.ask }}"

- name: Remove
  ansible.builtin.import_tasks: remove.yml
  vars:
    _calico_asked: true
