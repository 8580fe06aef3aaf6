---
all:
  vars:
    ansible_connection: local
    calico_network_backend: bird
    calico_vxlan_mode: Never
    peer_with_router: true
    global_as_num: '65000'
    calico_advertise_cluster_ips: true
    calico_advertise_service_external_ips:
      - 198.51.100.0/24
    calico_advertise_service_loadbalancer_ips:
      - 203.0.113.0/24
    peers:
      - router_id: 192.0.2.1
        as: '65001'
        scope: global
        filters:
          - f1
      - router_id: 2001:db8::1
        as: 65001
        scope: global
      - name: tor
        router_id: 192.0.2.2
        as: 65002
        scope: global
  hosts:
    cp1: {}
    w1: {}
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
