---
all:
  vars:
    ansible_connection: local
    calico_network_backend: bird
    calico_vxlan_mode: Never
  hosts:
    cp1:
      cluster_id: 1.0.0.1
      calico_rr_id: rr-a
      calico_group_id: a
    w1:
      cluster_id: 1.0.0.2
      calico_rr_id: rr-b
      calico_group_id: b
    rr1:
      cluster_id: 1.0.0.1
      calico_rr_id: rr-a
      calico_group_id: a
    rr2:
      cluster_id: 1.0.0.2
      calico_rr_id: rr-b
      calico_group_id: b
  children:
    kube_control_plane:
      hosts:
        cp1:
    calico_rr:
      hosts:
        rr1:
        rr2:
    k8s_cluster:
      hosts:
        cp1:
        w1:
        rr1:
        rr2:
