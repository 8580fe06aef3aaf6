---
- name: Bring the BGP peerings in line with the inventory  # noqa: run-once[task]
  calico_role_peering:
    whole_inventory: true
    steps: "{{ _calico_peering_steps }}"
    write_routers: "{{ _calico_peering_write_routers | default(true) }}"
    lenient: "{{ _calico_peering_lenient | default(false) }}"
    plan_only: "{{ _calico_peering_plan_only | default(false) }}"
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_peering
