---
# Two racks with a reflector each, and a border node with a router. A peer that the inventory has dropped is pruned.
provisioner:
  inventory:
    hosts:
      all:
        children:
          kube_control_plane: {hosts: {cp1: {}}}
          calico_rr: {hosts: {rr1: {}, rr2: {}}}
          k8s_cluster:
            children:
              rack_a:
                hosts: {cp1: {}, rr1: {}}
                vars: {cluster_id: 1.0.0.1, calico_rr_id: rr-a, calico_group_id: a}
              rack_b:
                hosts:
                  rr2: {}
                  w1:
                    peers:
                      - {name: tor, router_id: 192.0.2.1, as: 65001}
                vars: {cluster_id: 1.0.0.2, calico_rr_id: rr-b, calico_group_id: b}
    group_vars:
      all:
        lab_datastore: "{{ lookup('env', 'TORTIE_DATASTORES') | default('kubernetes', true) | split | last }}"
        lab_arguments: [--datastore, "{{ lab_datastore }}"]
        lab_objects:
          - {kind: Node, metadata: {name: cp1.example.org}, spec: {bgp: {ipv4Address: 192.0.2.10/24}}}
          - {kind: Node, metadata: {name: w1.example.org}, spec: {bgp: {ipv4Address: 192.0.2.11/24}}}
          - {kind: Node, metadata: {name: rr1.example.org}, spec: {bgp: {ipv4Address: 192.0.2.12/24}}}
          - {kind: Node, metadata: {name: rr2.example.org}, spec: {bgp: {ipv4Address: 192.0.2.13/24}}}
          - kind: BGPPeer
            metadata: {name: by-hand}
            spec: {peerIP: 192.0.2.2, asNumber: 65002}
          - kind: BGPPeer
            metadata: {name: global-dropped, annotations: {tortie.calico/managed-by: calico_peering}}
            spec: {peerIP: 192.0.2.3, asNumber: 65003}
      k8s_cluster:
        ansible_connection: local
        calico_connection: "{{ lab[lab_datastore].connection }}"
        calico_common_cni_config_dir: "{{ lab_state }}/none"
        calico_route_reflector_legacy_unit: "{{ lab_state }}/none/calico-rr.service"
        calico_route_reflector_legacy_environment: "{{ lab_state }}/none/calico-rr.env"
        kube_override_hostname: "{{ inventory_hostname }}.example.org"
        calico_network_backend: bird
        calico_vxlan_mode: Never
        peer_with_router: true
        calico_peering_prune: true
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
