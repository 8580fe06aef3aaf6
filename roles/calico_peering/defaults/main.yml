---
# Each host's own. An empty text is an unset value.
calico_peering_group_id: "{{ calico_group_id | default('') }}"
calico_peering_rr_id: "{{ calico_route_reflector_id | default(calico_rr_id) | default('') }}"
calico_peering_with_routers: "{{ peer_with_router | default(false) }}"
calico_peering_local_as: "{{ local_as | default('') }}"
calico_peering_peers: "{{ peers | default([], true) }}"

# The cluster's, taken from the first control plane host.
calico_peering_with_reflectors: "{{ _calico_peer_with_reflectors }}"
calico_peering_catch_all: auto
calico_peering_mesh: auto

# The run's.
calico_peering_hosts: "{{ ansible_play_batch }}"
calico_peering_prune: false
calico_peering_wait_timeout: 0
