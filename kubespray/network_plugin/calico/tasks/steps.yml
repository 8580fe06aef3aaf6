---
# The lookup tortie_install puts each of these, by its name, in the place of Kubespray's calls of calicoctl.
# They are includes for one host, because Ansible copies an imported role for every host, and ends it on each.
- name: Tortie's wait  # noqa: run-once[task]
  ansible.builtin.include_role:
    name: calico_datastore_wait
    rolespec_validate: false
  run_once: true
  when: calico_datastore == 'etcd'

# As in Kubespray, a run without the first control plane host, such as scale.yml, leaves these alone.
- name: Tortie's settings  # noqa: run-once[task]
  ansible.builtin.include_role:
    name: calico_config
    rolespec_validate: false
    apply:
      when: _calico_control_plane_hosts[0] in ansible_play_batch
  vars:
    _calico_config_crds_are_new: true
  run_once: true

- name: Tortie's peerings  # noqa: run-once[task]
  run_once: true
  block:
    - name: Note the batch, and whether an extra variable keeps the mesh on as it does in Kubespray
      ansible.builtin.set_fact:
        _tortie_peered_hosts: "{{ ansible_play_batch }}"
        _tortie_mesh_is_forced: "{{ nodeToNodeMeshEnabled | bool }}"
      vars:
        nodeToNodeMeshEnabled: false  # noqa: var-naming

    # With reflectors, their own play sets the mesh and prunes.
    - name: Write the peerings
      ansible.builtin.include_role:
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
