---
- name: Check the inventory and the cluster  # noqa: run-once[task]
  calico_role_preflight:
    with_names: true
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_preflight
