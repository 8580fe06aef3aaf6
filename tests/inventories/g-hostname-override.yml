---
all:
  vars:
    ansible_connection: local
    calico_network_backend: bird
    calico_vxlan_mode: Never
    peer_with_router: true
    kube_override_hostname: '{{ inventory_hostname }}.example.org'
  hosts:
    cp1: {}
    w1:
      peers:
        - router_id: 192.0.2.1
          as: 65001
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
