---
- name: Verify the peerings
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the datastore
      ansible.builtin.import_tasks: ../shared/read.yml

    - name: Compare
      ansible.builtin.assert:
        that:
          - stored.BGPPeer | sort == ['by-hand', 'rr-a-to-node', 'rr-b-to-node', 'rr-mesh', 'w1-tor']
          - stored.BGPPeer['w1-tor'].spec.node == 'w1.example.org'
          - stored.BGPPeer['rr-b-to-node'].spec.nodeSelector == "calico-group-id == 'b'"
          - stored.Node['w1.example.org'].metadata.labels['calico-group-id'] == 'b'
          - stored.Node['rr2.example.org'].spec.bgp.routeReflectorClusterID == '1.0.0.2'
          - stored.BGPConfiguration.default.spec.nodeToNodeMeshEnabled is false
