---
- name: Verify the reflector, its peerings and the mesh
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the datastore
      ansible.builtin.import_tasks: ../shared/read.yml

    - name: Compare
      ansible.builtin.assert:
        that:
          - stored.BGPPeer | sort == ['peer-to-rrs', 'rr-mesh']
          - stored.Node.rr1.spec.bgp.routeReflectorClusterID == '1.0.0.1'
          - stored.Node.rr1.metadata.labels['i-am-a-route-reflector'] == 'true'
          - stored.BGPConfiguration.default.spec.nodeToNodeMeshEnabled is false
