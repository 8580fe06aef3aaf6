---
# Seconds for a read of the datastore, and for the shortest wait.
_calico_bgp_check_round: 10

# Each wait is as long as all before it, and starts from a fresh read: peers come and go during an update.
_calico_bgp_check_left: "{{ calico_bgp_check_timeout | float - _calico_bgp_check_spent | float }}"
_calico_bgp_check_slice: >-
  {{ [[_calico_bgp_check_spent | float, _calico_bgp_check_round | float] | max, _calico_bgp_check_left | float] | min }}

# With etcd, only Kubernetes can tell that a Node is stale.
_calico_bgp_check_kubeconfig: >-
  {{ '' if _calico_cluster_datastore != 'etcd'
     else calico_bgp_check_kubeconfig if calico_bgp_check_kubeconfig != 'auto'
     else '' if _calico_common_cluster_given
     else hostvars[_calico_control_plane].kube_config_dir | default(kube_config_dir) | default('/etc/kubernetes') ~ '/admin.conf' }}

_calico_bgp_check_warnings: >-
  {{ (['The sessions of ' ~ calico_bgp_check_node_name ~ ' were not compared with the expected ones: ' ~ _calico_bgp_check_topology.msg]
      if 'error_kind' in _calico_bgp_check_topology else [])
     + ([] if 'error_kind' in calico_bgp_check_result
        else [calico_bgp_check_node_name ~ ': '] | product(calico_bgp_check_result.findings | map(attribute='msg')) | map('join') | list) }}
