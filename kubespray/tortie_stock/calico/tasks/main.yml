---
# Only an extra variable outranks this role's parameters.
- name: Check what extra variables make Kubespray do  # noqa: run-once[task]
  vars:
    _tortie_forced_mesh: "{{ nodeToNodeMeshEnabled | bool != _tortie_mesh }}"
    _tortie_mesh_problem: >-
      The extra variable nodeToNodeMeshEnabled would make Kubespray turn the mesh {{ 'off' if _tortie_mesh else 'on' }}
      without regard to the route reflectors. Remove it. Tortie turns the mesh off once they are ready, or keeps it on
      with calico_peering_mesh: true.
    _tortie_peering_warning: >-
      The extra variable peer_with_calico_rr makes Kubespray write its own reflector peerings before Tortie's.
      Remove it, since it is true whenever calico_rr has hosts.
  calico_report:
    problems: "{{ [_tortie_mesh_problem] if _tortie_forced_mesh | bool else [] }}"
    warnings: "{{ [_tortie_peering_warning] if peer_with_calico_rr else [] }}"
  delegate_to: "{{ _calico_control_plane }}"
  run_once: true
  when:
    - _tortie_keeps_mesh
    - _tortie_forced_mesh | bool or peer_with_calico_rr | bool

- name: Run Kubespray's Calico role
  ansible.builtin.import_role:
    name: "{{ _tortie_roles }}/network_plugin/calico"
