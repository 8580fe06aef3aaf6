---
# An argument spec accepts a string for a list, and leaves it a string.
_calico_bgp_check_ignored: >-
  {{ [calico_bgp_check_ignore_peers] | flatten | join(',') | split(',') | map('trim') | select | list }}

# tasks/main.yml may find none. The roles that borrow tasks/wait.yml have one.
_calico_bgp_check_has_reader: "{{ _calico_bgp_check_reader is not defined or _calico_bgp_check_reader | length > 0 }}"

# Seconds for a read of the datastore, and for the first wait.
_calico_bgp_check_round: 10

# Each wait is as long as all before it, and starts from a fresh read: peers come and go during an update.
# The controller's clock counts, because hosts wait their turn for a fork. One that is late still gets a fair look.
_calico_bgp_check_spent: "{{ now().timestamp() - _calico_bgp_check_started | float }}"
_calico_bgp_check_left: "{{ calico_bgp_check_timeout | float - _calico_bgp_check_spent | float }}"
_calico_bgp_check_slice: "{{ [[_calico_bgp_check_this.length, _calico_bgp_check_left | float] | min, 2] | max | round(2) }}"

# With etcd, only Kubernetes can tell that a Node is stale.
_calico_bgp_check_kubeconfig: >-
  {{ '' if _calico_cluster_datastore != 'etcd'
     else calico_bgp_check_kubeconfig if calico_bgp_check_kubeconfig != 'auto'
     else '' if _calico_common_cluster_given
     else hostvars[_calico_control_plane].kube_config_dir | default(kube_config_dir) | default('/etc/kubernetes') ~ '/admin.conf' }}

_calico_bgp_check_unread: >-
  {%- set reasons = ['No control plane host answers.'] -%}
  {%- for host, result in (_calico_passed_over | default({})).items() -%}
  {%-   set _ = reasons.append(host ~ ': ' ~ result.msg | default('A task failed.')) -%}
  {%- endfor -%}
  {{ _calico_bgp_check_topology.msg | default('A task failed.') if _calico_bgp_check_has_reader else reasons | join(' ') }}

_calico_bgp_check_warnings: >-
  {{ ([] if 'sessions' in _calico_bgp_check_topology
      else ['The sessions of ' ~ calico_bgp_check_node_name ~ ' were not compared with the expected ones: ' ~ _calico_bgp_check_unread])
     + ([] if 'error_kind' in calico_bgp_check_result
        else [calico_bgp_check_node_name ~ ': '] | product(calico_bgp_check_result.findings | map(attribute='msg')) | map('join') | list) }}
