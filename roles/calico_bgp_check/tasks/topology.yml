---
# Every failure is left to the caller: the control plane host itself may go away during an update.
- name: Work out the expected sessions
  calico_topology_info:
    connection: "{{ _calico_cluster_connection }}"
    kubeconfig: "{{ _calico_bgp_check_kubeconfig or omit }}"
    nodes: "{{ _calico_bgp_check_nodes | default([calico_bgp_check_node_name]) }}"
    timeout: "{{ _calico_bgp_check_read_timeout | default(_calico_bgp_check_round) }}"
  delegate_to: "{{ _calico_control_plane }}"
  ignore_unreachable: true
  ignore_errors: true
  register: _calico_bgp_check_topology
  failed_when: _calico_bgp_check_topology is failed and 'error_kind' not in _calico_bgp_check_topology
