---
- name: Wait for Calico's datastore  # noqa: run-once[task]
  calico_role_wait:
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_datastore_wait_result
