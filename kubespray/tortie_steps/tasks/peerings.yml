---
- name: Note whether an extra variable keeps the mesh on, as it does in Kubespray  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _tortie_mesh_is_forced: "{{ nodeToNodeMeshEnabled | bool }}"
  vars:
    nodeToNodeMeshEnabled: false  # noqa: var-naming
  run_once: true

# With reflectors, their own play sets the mesh and prunes.
- name: Write the peerings
  ansible.builtin.import_role:
    name: calico_peering
    tasks_from: apply
    rolespec_validate: false
  vars:
    calico_peering_wait_timeout: "{{ _tortie_node_wait }}"
    _calico_peering_lenient: true
    _tortie_sets_mesh: "{{ _calico_control_plane_hosts[0] in (ansible_play_batch if _tortie_mesh_is_forced else ansible_play_hosts_all) }}"
    _calico_peering_steps: >-
      {{ ['peerings'] if _tortie_has_reflectors | bool
         else ['peerings', 'mesh', 'prune'] if _tortie_sets_mesh | bool else ['peerings', 'prune'] }}
