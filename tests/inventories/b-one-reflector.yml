---
all:
  vars:
    ansible_connection: local
    calico_network_backend: bird
    calico_vxlan_mode: Never
    cluster_id: 1.0.0.1
  hosts:
    cp1: {}
    w1: {}
    rr1: {}
  children:
    kube_control_plane:
      hosts:
        cp1:
    calico_rr:
      hosts:
        rr1:
    k8s_cluster:
      hosts:
        cp1:
        w1:
        rr1:
