---
calico_bgp_check_wait_for: any
calico_bgp_check_timeout: 120
calico_bgp_check_ignore_peers: []
calico_bgp_check_socket_dir: ""
calico_bgp_check_node_name: "{{ _calico_node_name }}"
calico_bgp_check_network_backend: "{{ calico_network_backend | default('vxlan') }}"
calico_bgp_check_kubeconfig: auto
