---
- name: Save Calico's configuration on the controller, a file for each object  # noqa: run-once[task]
  calico_role_export:
    dest: "{{ calico_export_dest | default('calico') }}"
    with_names: true
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_export
