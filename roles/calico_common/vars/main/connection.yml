---
# For tasks that call a public module. Tortie's own get their connection from the action plugin.
# Never copy a connection with set_fact, or loop over one: either would print its secrets under -v.

# After tasks/host.yml: for a module that runs on this host.
_calico_connection: "{{ calico_connection or _calico_common_host.candidate }}"
_calico_has_credentials: "{{ _calico_common_host.found }}"
_calico_may_be_on_etcd: "{{ _calico_common_host.ask is defined }}"
_calico_datastore: "{{ _calico_common_host.datastore }}"

# After tasks/cluster.yml: for a module that is delegated to _calico_control_plane.
_calico_cluster_connection: "{{ _calico_common_cluster_given or _calico_common_cluster.candidate }}"
_calico_cluster_has_credentials: "{{ _calico_common_cluster.found }}"
_calico_cluster_datastore: "{{ _calico_common_cluster.datastore }}"

# A connection from the play holds for every host. One from the inventory holds only for the hosts that it is set on.
_calico_common_cluster_given: >-
  {{ calico_connection | default({}, true)
     if _calico_control_plane == inventory_hostname
        or calico_connection and calico_connection != hostvars[inventory_hostname].calico_connection | default({})
     else hostvars[_calico_control_plane].calico_connection | default({}, true) }}
