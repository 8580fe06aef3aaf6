---
- name: Decide on the mesh for the whole batch  # noqa: run-once[task]
  run_once: true
  block:
    # No "| bool": Kubespray takes any text for true, and this must come out as its own test does.
    - name: Note whether Kubespray would turn the mesh off
      ansible.builtin.set_fact:
        _tortie_stock_peers: "{{ true if peer_with_router | default(false) or peer_with_calico_rr | default(false) else false }}"
        _tortie_keeps_mesh: >-
          {{ true if _tortie_has_reflectors | bool or (peer_with_calico_rr | default(false) and not peer_with_router | default(false) | bool)
             else false }}

    # A missing object or CRD is a new cluster. Any other failure stops the run: a guess could turn the mesh on or off.
    - name: Read whether the mesh is on
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: BGPConfiguration
        name: default
      delegate_to: "{{ _calico_control_plane }}"
      when:
        - _tortie_keeps_mesh
        - _calico_cluster_has_credentials or not ansible_check_mode
      register: _tortie_bgp

- name: Keep the stored mesh where reflectors are wanted, and Kubespray's choice elsewhere
  ansible.builtin.set_fact:
    _tortie_mesh: >-
      {{ _tortie_bgp.resources[0].spec.nodeToNodeMeshEnabled | default(true) if _tortie_keeps_mesh
         else not _tortie_stock_peers and nodeToNodeMeshEnabled | default(true) | bool }}

- name: Warn that no reflector can replace the mesh  # noqa: run-once[task]
  calico_report:
    warnings:
      - >-
        peer_with_calico_rr is set, but the inventory has no route reflector to peer with, so the node-to-node mesh stays
        {{ 'on' if _tortie_mesh else 'off' }}. Unset it to use the mesh, or put the reflectors in the group calico_rr.
  delegate_to: "{{ _calico_control_plane }}"
  run_once: true
  when: _tortie_keeps_mesh and not _tortie_has_reflectors | bool
