---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_config.ask }}"

- name: Write
  ansible.builtin.import_tasks: write.yml
  vars:
    _calico_asked: true
