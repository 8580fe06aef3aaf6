---
- name: Make a Node a route reflector, once it has registered
  tortie.calico.calico_node:
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    name: rr1
    route_reflector_cluster_id: 1.0.0.1
    labels:
      i-am-a-route-reflector: "true"
    wait: true
    timeout: 300

- name: Give a Node its rack's AS number, and remove a label
  tortie.calico.calico_node:
    name: worker1
    as_number: 65001
    labels:
      maintenance: null

- name: Return that Node to the cluster's AS number
  tortie.calico.calico_node:
    name: worker1
    unset: [as_number]

- name: Remove a node whose machine is gone, and free its addresses
  tortie.calico.calico_node:
    name: worker9
    state: absent
