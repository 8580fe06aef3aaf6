---
- name: Decide on the mesh for the whole batch  # noqa: run-once[task]
  run_once: true
  block:
    # A missing object or CRD is a new cluster. Any other failure stops the run: a guess could turn the mesh on or off.
    - name: Read whether the mesh is on
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: BGPConfiguration
        name: default
      delegate_to: "{{ _calico_control_plane }}"
      when:
        - _tortie_has_reflectors | bool
        - _calico_cluster_has_credentials or not ansible_check_mode
      register: _tortie_bgp

    # No "| bool": Kubespray takes any text for true, and this must come out as its own test does.
    - name: Note whether Kubespray would turn the mesh off
      ansible.builtin.set_fact:
        _tortie_stock_peers: "{{ true if peer_with_router | default(false) or peer_with_calico_rr | default(false) else false }}"

- name: Keep the stored mesh with reflectors, and Kubespray's choice without
  ansible.builtin.set_fact:
    _tortie_mesh: >-
      {{ _tortie_bgp.resources[0].spec.nodeToNodeMeshEnabled | default(true) if _tortie_has_reflectors | bool
         else not _tortie_stock_peers and nodeToNodeMeshEnabled | default(true) | bool }}
    _tortie_keeps_mesh: "{{ _tortie_has_reflectors | bool }}"
