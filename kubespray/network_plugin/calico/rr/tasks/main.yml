---
- name: Set up the route reflectors
  vars:
    _calico_peering_write_routers: "{{ _tortie_replaces_install | bool }}"
    _calico_peering_lenient: true
    calico_peering_wait_timeout: "{{ _tortie_node_wait }}"
  block:
    # A reflector leaves the mesh at once, and --tags calico_rr skips the play that wrote its peerings and group labels.
    - name: Make sure that the peerings exist, unless this run has just written every host's  # noqa: run-once[task]
      ansible.builtin.include_role:
        name: calico_peering
        tasks_from: peerings
        rolespec_validate: false
      run_once: true
      when:
        - _calico_common_groups | select('in', groups) | map('extract', groups) | flatten | difference(_tortie_peered_hosts | default([])) | length > 0
        - _tortie_peer_with_reflectors | bool

    - name: Configure the reflectors
      ansible.builtin.import_role:
        name: calico_route_reflector
        rolespec_validate: false

    - name: Turn the mesh off, unless an extra variable keeps it on as it does in Kubespray
      vars:
        nodeToNodeMeshEnabled: false  # noqa: var-naming
      when:
        - _tortie_peer_with_reflectors | bool
        - not nodeToNodeMeshEnabled | bool
      block:
        - name: Turn the mesh off once every reflector is configured, then prune
          ansible.builtin.import_role:
            name: calico_peering
            rolespec_validate: false
