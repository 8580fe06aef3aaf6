---
# Never copy a connection with set_fact, or loop over one: either would print its secrets under -v.

# After tasks/host.yml: for a module that runs on this host.
_calico_connection: "{{ calico_connection or _calico_common_host.candidate }}"
_calico_has_credentials: "{{ true if calico_connection else _calico_common_host.found }}"
_calico_may_be_on_etcd: >-
  {{ _calico_common_host.candidate.datastore_type | default('') == 'kubernetes'
     and _calico_common_host.cni.datastore_type | default('') != 'kubernetes' }}
_calico_datastore: >-
  {%- set connection = _calico_connection -%}
  {{ 'etcd' if connection.datastore_type | default('') | lower in ['etcd', 'etcdv3'] or connection.etcd_endpoints | default('') else 'kdd' }}

# After tasks/cluster.yml: for a module that is delegated to _calico_control_plane.
_calico_cluster_connection: "{{ _calico_common_cluster_given or _calico_common_cluster.candidate }}"
_calico_cluster_has_credentials: "{{ true if _calico_common_cluster_given else _calico_common_cluster.found }}"
_calico_cluster_datastore: >-
  {%- set connection = _calico_cluster_connection -%}
  {{ 'etcd' if connection.datastore_type | default('') | lower in ['etcd', 'etcdv3'] or connection.etcd_endpoints | default('') else 'kdd' }}

# A connection from the play holds for every host. One from the inventory holds only for the hosts that it is set on.
_calico_common_cluster_given: >-
  {%- set host = _calico_control_plane -%}
  {%- if host == inventory_hostname
         or calico_connection and calico_connection != hostvars[inventory_hostname].calico_connection | default({}) -%}
  {{ calico_connection or {} }}
  {%- else -%}
  {{ hostvars[host].calico_connection | default({}, true) }}
  {%- endif -%}
