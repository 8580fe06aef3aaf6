---
- name: Make the Node a route reflector
  calico_node:
    connection: "{{ _calico_route_reflector_connection }}"
    name: "{{ calico_route_reflector_node_name }}"
    route_reflector_cluster_id: "{{ calico_route_reflector_cluster_id }}"
    labels: "{{ _calico_route_reflector_all_labels }}"
    wait: true
    timeout: "{{ calico_route_reflector_timeout }}"
  register: _calico_route_reflector_result
