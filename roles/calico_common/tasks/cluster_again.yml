---
- name: Ask the other control plane hosts
  ansible.builtin.import_tasks: ask.yml
  vars:
    _calico_ask: "{{ _calico_common_cluster.ask }}"

- name: Find the control plane's credentials again  # noqa: run-once[task]
  calico_role_locate:
    asked: true
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_common_cluster
