---
- name: Find the control plane's credentials for Calico's datastore  # noqa: run-once[task]
  calico_role_locate:
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_common_cluster

- name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
  ansible.builtin.include_tasks: cluster_again.yml
  run_once: true
  when: _calico_common_cluster.ask is defined
