---
- name: Ask the control plane hosts
  ansible.builtin.import_tasks: ask.yml
  vars:
    _calico_ask: "{{ _calico_common_host.ask | default([]) }}"

- name: Find this host's credentials again
  ansible.builtin.include_tasks: host.yml
  vars:
    _calico_asked: true
  when: _calico_may_be_on_etcd
