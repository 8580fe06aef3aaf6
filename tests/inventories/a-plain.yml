---
all:
  vars:
    ansible_connection: local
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
