---
- name: Plan one router peering for the whole cluster
  tortie.calico.calico_peering_plan:
    steps: [peerings]
    hosts:
      - name: cp1
        first_control_plane: true
        peer_with_router: true
        peers:
          - {router_id: 192.0.2.1, as: 65001, scope: global}
  register: plan
