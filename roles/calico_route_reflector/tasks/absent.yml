---
# Only the control plane's credentials may list Nodes and read the BGP settings.
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster

- name: Remove the reflector
  vars:
    _calico_route_reflector_no_labels: "{{ dict.fromkeys(_calico_route_reflector_all_labels | list + ['calico-rr-id']) }}"
  delegate_to: "{{ _calico_control_plane }}"
  when: _calico_cluster_has_credentials or not ansible_check_mode
  block:
    # Each host announces itself before it looks at the others, and looks before it reads. So of two that leave together,
    # at least one knows of the other, under any strategy.
    - name: Announce that this reflector is leaving
      ansible.builtin.set_fact:
        _calico_route_reflector_leaving:
          apiVersion: projectcalico.org/v3
          kind: Node
          metadata:
            name: "{{ calico_route_reflector_node_name }}"
            labels: "{{ _calico_route_reflector_no_labels }}"
          spec:
            bgp:
              routeReflectorClusterID: null

    - name: Note all the reflectors that are leaving
      ansible.builtin.set_fact:
        _calico_route_reflector_all_leaving: >-
          {{ ansible_play_hosts_all | map('extract', hostvars, '_calico_route_reflector_leaving') | select('defined') | select | list }}

    - name: Read the Node
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: Node
        name: "{{ calico_route_reflector_node_name }}"
        timeout: "{{ calico_route_reflector_timeout }}"
      register: _calico_route_reflector_stored

    - name: Check what the removal does to the routes
      when: _calico_route_reflector_stored.resources | selectattr('spec.bgp.routeReflectorClusterID', 'defined') | list | length > 0
      block:
        - name: Work out the topology as it is
          calico_topology_info:
            connection: "{{ _calico_cluster_connection }}"
            timeout: "{{ calico_route_reflector_timeout }}"
          register: _calico_route_reflector_before

        - name: Work out the topology without the reflectors that are leaving
          calico_topology_info:
            connection: "{{ _calico_cluster_connection }}"
            definition: >-
              {{ _calico_route_reflector_all_leaving
                 | selectattr('metadata.name', 'in', _calico_route_reflector_before.summary.route_reflectors) | list }}
            timeout: "{{ calico_route_reflector_timeout }}"
          register: _calico_route_reflector_after

        - name: Refuse a removal that costs other nodes their routes
          vars:
            _calico_route_reflector_names: "{{ _calico_route_reflector_all_leaving | map(attribute='metadata.name') | list }}"
            # For each address family, which a message starts with. From isolated to partitioned is no loss.
            _calico_route_reflector_cut_off: >-
              {%- set before, after, nodes = _calico_route_reflector_before.findings, _calico_route_reflector_after.findings, [] -%}
              {%- for family in ['IPv4', '(IPv4 and )?IPv6'] -%}
              {%-   for codes in [['isolated_node'], ['isolated_node', 'partitioned']] -%}
              {%-     set known = before | selectattr('code', 'in', codes) | selectattr('msg', 'match', family) | map(attribute='nodes') -%}
              {%-     set found = after | selectattr('code', 'in', codes) | selectattr('msg', 'match', family) | map(attribute='nodes') -%}
              {%-     set _ = nodes.extend(found | flatten | difference(known | flatten)) -%}
              {%-   endfor -%}
              {%- endfor -%}
              {{ nodes | unique | sort }}
            _calico_route_reflector_harm: >-
              {%- set summary = _calico_route_reflector_after.summary -%}
              {%- set others = _calico_route_reflector_cut_off | difference(_calico_route_reflector_names) | sort -%}
              {%- set shown = others[:10] + (['and %d more' % (others | length - 10)] if others[10:] else []) -%}
              {{ 'routes would be lost on ' ~ shown | join(', ') if others
                 else '' if summary.mesh or summary.route_reflectors
                 else 'no route reflector would remain, and the node-to-node mesh is off' }}
            _calico_route_reflector_refusal: >-
              Without {{ _calico_route_reflector_names | join(', ') }}, {{ _calico_route_reflector_harm }}. The Node was not changed.
              Run tortie.calico.migrate_to_mesh, or add another reflector for the same nodes first.
            _calico_route_reflector_stranded: >-
              As an ordinary node, {{ calico_route_reflector_node_name }} lacks routes to other nodes. If it stays in the cluster,
              put it in a group that has a reflector.
          calico_report:
            problems: "{{ [_calico_route_reflector_refusal] if _calico_route_reflector_harm else [] }}"
            warnings: >-
              {{ [_calico_route_reflector_stranded]
                 if calico_route_reflector_node_name in _calico_route_reflector_cut_off and not _calico_route_reflector_harm else [] }}

    - name: Warn that there is no such Node
      calico_report:
        warnings:
          - >-
            There is no Node {{ calico_route_reflector_node_name }}, so no reflector was removed.
            If {{ inventory_hostname }} is registered under another name, set kube_override_hostname.
      when: _calico_route_reflector_stored.resources | length == 0

    - name: Make the Node an ordinary one
      calico_node:
        connection: "{{ _calico_cluster_connection }}"
        name: "{{ calico_route_reflector_node_name }}"
        unset: [route_reflector_cluster_id]
        labels: "{{ _calico_route_reflector_no_labels }}"
        timeout: "{{ calico_route_reflector_timeout }}"
      when: _calico_route_reflector_stored.resources | length > 0
      register: _calico_route_reflector_result

  always:
    # From here on the datastore shows the outcome, except in check mode, where later batches go by the announcement.
    - name: Withdraw the announcement
      ansible.builtin.set_fact:
        _calico_route_reflector_leaving: ""
      when: not ansible_check_mode
