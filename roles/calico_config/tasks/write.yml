---
- name: Write the Felix settings, the pools and the BGP settings  # noqa: run-once[task]
  calico_role_config:
    with_names: true
    crds_are_new: "{{ _calico_config_crds_are_new | default(false) }}"
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_config
