---
- name: Verify the way there
  hosts: cp1
  gather_facts: false
  tasks:
    - name: Measure the way there
      ansible.builtin.import_tasks: tasks/measure.yml
      vars:
        phase: to_route_reflectors

    - name: Check the datastore, and that the ordinary nodes kept each other's routes
      ansible.builtin.assert:
        that:
          - stored.BGPConfiguration.default.spec.nodeToNodeMeshEnabled is false
          - stored.BGPPeer | sort == ['peer-to-rrs', 'rr-mesh']
          - stored.Node.values() | selectattr('spec.bgp.routeReflectorClusterID', 'defined') | map(attribute='metadata.name') | sort == ['rr1', 'rr2']
          - measured.to_route_reflectors.others_cut_off | int == 0

- name: Migrate back
  ansible.builtin.import_playbook: ../../playbooks/migrate_to_mesh.yml

- name: Verify the way back, and compare with stock Kubespray
  hosts: cp1
  gather_facts: false
  tasks:
    - name: Measure the way back
      ansible.builtin.import_tasks: tasks/measure.yml
      vars:
        phase: to_mesh

    - name: Check the datastore, and that the ordinary nodes kept each other's routes
      ansible.builtin.assert:
        that:
          - stored.BGPConfiguration.default.spec.nodeToNodeMeshEnabled is true
          - stored.BGPPeer == {}
          - stored.Node.values() | selectattr('spec.bgp.routeReflectorClusterID', 'defined') | list == []
          - measured.to_mesh.others_cut_off | int == 0

    # Kubespray runs many other tasks between these, so its own gap is longer.
    - name: Make stock Kubespray's writes in its order, and nothing else
      calico_resource:
        connection: "{{ lab.etcd.connection }}"
        definition: "{{ item }}"
      loop:
        - {kind: BGPConfiguration, metadata: {name: default}, spec: {nodeToNodeMeshEnabled: false}}
        - {kind: BGPPeer, metadata: {name: peer-to-rrs}, spec: {nodeSelector: "!has(i-am-a-route-reflector)", peerSelector: has(i-am-a-route-reflector)}}
        - {kind: BGPPeer, metadata: {name: rr-mesh}, spec: {nodeSelector: has(i-am-a-route-reflector), peerSelector: has(i-am-a-route-reflector)}}
        - - {kind: Node, metadata: {name: rr1}, spec: {bgp: {routeReflectorClusterID: 1.0.0.1}}}
          - {kind: Node, metadata: {name: rr2}, spec: {bgp: {routeReflectorClusterID: 1.0.0.1}}}
        - - {kind: Node, metadata: {name: rr1, labels: {i-am-a-route-reflector: "true"}}}
          - {kind: Node, metadata: {name: rr2, labels: {i-am-a-route-reflector: "true"}}}

    - name: Wait for the new sessions
      calico_bgp_info:
        connection: "{{ lab.etcd.connection }}"
        socket_dir: "{{ calico_bgp_check_socket_dir }}"
        wait_for: exact

    - name: Measure Kubespray's order
      ansible.builtin.import_tasks: tasks/measure.yml
      vars:
        phase: stock_order

    - name: Check that the sampling shows an outage where there is one
      ansible.builtin.assert:
        that: measured.stock_order.others_cut_off | int > 0

    - name: Show the longest gap in seconds between any two nodes and between ordinary ones, and the number of samples
      ansible.builtin.debug:
        msg: "MEASURED {{ item.key }}: any {{ item.value.longest }}, ordinary {{ item.value.longest_between_others }}, n={{ item.value.samples }}"
      loop: "{{ measured | dict2items }}"
      loop_control:
        label: "{{ item.key }}"
