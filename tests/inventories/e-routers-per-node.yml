---
all:
  vars:
    ansible_connection: local
    calico_network_backend: bird
    calico_vxlan_mode: Never
    peer_with_router: true
  hosts:
    cp1:
      local_as: 65010
      peers:
        - router_id: 192.0.2.1
          as: 65001
    w1:
      local_as: '65011'
      peers:
        - name: tor
          router_id: 192.0.2.2
          as: '65002'
          scope: node
          sourceaddress: None
          filters:
            - f1
          numallowedlocalasnumbers: 2
  children:
    kube_control_plane:
      hosts:
        cp1:
    calico_rr:
      hosts: {}
    k8s_cluster:
      hosts:
        cp1:
        w1:
