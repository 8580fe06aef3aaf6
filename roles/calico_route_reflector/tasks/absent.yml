---
# Only the control plane's credentials may list Nodes and read the BGP settings.
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster

- name: Remove the reflector
  delegate_to: "{{ _calico_control_plane }}"
  when: _calico_cluster_has_credentials or not ansible_check_mode
  block:
    # Each host announces itself before it looks at the others, and looks before it reads. So of two that leave together,
    # at least one knows of the other, under any strategy.
    - name: Announce that this reflector is leaving
      ansible.builtin.set_fact:
        _calico_route_reflector_leaving: "{{ calico_route_reflector_node_name }}"

    - name: Note all the reflectors that are leaving
      ansible.builtin.set_fact:
        _calico_route_reflector_all_leaving: >-
          {{ ansible_play_hosts_all | map('extract', hostvars, '_calico_route_reflector_leaving') | select('defined') | select | list }}

    - name: Read the Node, the other reflectors and the BGP settings
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: "{{ _calico_route_reflector_query.kind }}"
        name: "{{ _calico_route_reflector_query.name | default(omit) }}"
        selector: "{{ _calico_route_reflector_query.selector | default(omit) }}"
        timeout: "{{ calico_route_reflector_timeout }}"
      loop:
        - {kind: Node, name: "{{ calico_route_reflector_node_name }}"}
        - {kind: Node, selector: "has({{ _calico_route_reflector_label }})"}
        - {kind: BGPConfiguration, name: default}
      loop_control:
        loop_var: _calico_route_reflector_query
      register: _calico_route_reflector_stored

    - name: Refuse to remove the last reflector while the mesh is off
      vars:
        _calico_route_reflector_read: "{{ _calico_route_reflector_stored.results | map(attribute='resources') | list }}"
      calico_report:
        problems:
          - >-
            The node-to-node mesh is off, and without {{ _calico_route_reflector_all_leaving | join(', ') }} no route reflector
            would remain, so nodes would lose each other's routes. The Node was not changed.
            Run tortie.calico.migrate_to_mesh, or add another reflector first.
      when:
        - _calico_route_reflector_read[0] | selectattr('spec.bgp.routeReflectorClusterID', 'defined') | list | length > 0
        - _calico_route_reflector_read[2][0].spec.nodeToNodeMeshEnabled | default(true) is false
        - >-
          _calico_route_reflector_read[1] | selectattr('spec.bgp.routeReflectorClusterID', 'defined')
          | rejectattr('metadata.name', 'in', _calico_route_reflector_all_leaving) | list | length == 0

    - name: Warn that there is no such Node
      calico_report:
        warnings:
          - >-
            There is no Node {{ calico_route_reflector_node_name }}, so no reflector was removed.
            If {{ inventory_hostname }} is registered under another name, set kube_override_hostname.
      when: _calico_route_reflector_stored.results[0].resources | length == 0

    - name: Make the Node an ordinary one
      calico_node:
        connection: "{{ _calico_cluster_connection }}"
        name: "{{ calico_route_reflector_node_name }}"
        unset: [route_reflector_cluster_id]
        labels: "{{ dict.fromkeys(_calico_route_reflector_all_labels | list + ['calico-rr-id']) }}"
        timeout: "{{ calico_route_reflector_timeout }}"
      when: _calico_route_reflector_stored.results[0].resources | length > 0
      register: _calico_route_reflector_result

  always:
    # From here on the datastore shows the outcome, except in check mode, where later batches go by the announcement.
    - name: Withdraw the announcement
      ansible.builtin.set_fact:
        _calico_route_reflector_leaving: ""
      when: not ansible_check_mode
