---
# Hosts. Nothing here needs a task or a fact.

# Under --limit, Kubespray copies only the selected hosts into the new group names, so the old names come first.
_calico_control_plane_hosts: "{{ (groups['kube-master'] | default([]) + groups['kube_control_plane'] | default([])) | unique }}"
_calico_reflector_hosts: "{{ (groups['calico-rr'] | default([]) + groups['calico_rr'] | default([])) | unique }}"
_calico_common_groups: [kube-master, kube_control_plane, k8s-cluster, k8s_cluster, kube-node, kube_node, calico-rr, calico_rr]

# For the same reason, Kubespray's default for peer_with_calico_rr is wrongly false when --limit leaves out calico-rr.
_calico_peer_with_reflectors: >-
  {{ peer_with_calico_rr | default(_calico_reflector_hosts | length > 0) | bool
     if groups['calico_rr'] | default([]) or 'peer_with_calico_rr' in hostvars[inventory_hostname]
     else _calico_reflector_hosts | length > 0 or peer_with_calico_rr | default(false) | bool }}

# A machine outside the cluster that brings its own connection, such as localhost, needs no control plane host.
_calico_control_plane: >-
  {{ calico_common_control_plane_host
     or (inventory_hostname if calico_connection and not group_names | select('in', _calico_common_groups + ['etcd']) | list
         else _calico_control_plane_hosts[0] | default(inventory_hostname)) }}
