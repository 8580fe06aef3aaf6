---
calico_route_reflector_state: present
calico_route_reflector_cluster_id: "{{ cluster_id | default('') }}"
calico_route_reflector_id: "{{ calico_rr_id | default('') }}"
calico_route_reflector_node_name: "{{ _calico_node_name }}"
calico_route_reflector_labels: {}
calico_route_reflector_timeout: 300
calico_route_reflector_legacy_unit: /etc/systemd/system/calico-rr.service
calico_route_reflector_legacy_environment: /etc/calico/calico-rr.env
