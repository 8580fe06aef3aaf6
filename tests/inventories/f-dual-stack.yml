---
all:
  vars:
    ansible_connection: local
    enable_dual_stack_networks: true
    calico_advertise_cluster_ips: true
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
