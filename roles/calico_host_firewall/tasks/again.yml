---
- name: Ask the other control plane hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: ask
  vars:
    _calico_ask: "{{ _calico_host_firewall.ask }}"

- name: Write
  ansible.builtin.import_tasks: write.yml
  vars:
    _calico_asked: true
