---
- name: Write the firewall's sets, policies and host endpoints  # noqa: run-once[task]
  calico_role_host_firewall:
    whole_inventory: true
    with_groups: true
    keep_open: "{{ calico_host_firewall_keep_open | default(omit) }}"
    ssh: "{{ calico_host_firewall_this_run | default(omit, true) }}"
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_host_firewall
