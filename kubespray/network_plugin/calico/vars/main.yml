---
# Not in tortie_override, since the roles that our steps include inherit only this role's own variables.
_tortie_peer_with_reflectors: "{{ calico_peering_with_reflectors | default(_calico_peer_with_reflectors) | bool }}"
_tortie_has_reflectors: "{{ _tortie_peer_with_reflectors | bool and _calico_reflector_hosts | length > 0 }}"

# On a first install with etcd, a Node appears only once calico-node has started on its host.
_tortie_node_wait: "{{ hostvars[inventory_hostname].calico_peering_wait_timeout | default(300) }}"
