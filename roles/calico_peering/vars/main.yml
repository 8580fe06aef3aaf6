---
# A host's settings as this play sees them, and the inventory variables that give each for a host outside the play.
_calico_peering_own:
  node: "{{ _calico_node_name }}"
  cluster_id: "{{ calico_route_reflector_cluster_id | default(cluster_id) | default('') }}"
  reflector_state: "{{ calico_route_reflector_state | default('present') }}"
  calico_group_id: "{{ calico_peering_group_id }}"
  calico_rr_id: "{{ calico_peering_rr_id }}"
  peer_with_router: "{{ calico_peering_with_routers }}"
  local_as: "{{ calico_peering_local_as }}"
  peers: "{{ calico_peering_peers }}"
  reflectors: "{{ calico_peering_with_reflectors }}"
  catch_all: "{{ calico_peering_catch_all }}"
  mesh: "{{ calico_peering_mesh }}"
  plain_mesh: "{{ nodeToNodeMeshEnabled | default(true) }}"
  peers_from_play: >-
    {%- set inventory = hostvars[inventory_hostname] -%}
    {{ (peers is defined and 'peers' not in inventory)
       or calico_peering_peers != inventory.calico_peering_peers | default(inventory.peers) | default([], true) }}
_calico_peering_variables:
  node: [kube_override_hostname]
  cluster_id: [calico_route_reflector_cluster_id, cluster_id]
  reflector_state: [calico_route_reflector_state]
  calico_group_id: [calico_peering_group_id, calico_group_id]
  calico_rr_id: [calico_peering_rr_id, calico_route_reflector_id, calico_rr_id]
  peer_with_router: [calico_peering_with_routers, peer_with_router]
  local_as: [calico_peering_local_as, local_as]
  peers: [calico_peering_peers, peers]
  reflectors: [calico_peering_with_reflectors, peer_with_calico_rr]
  catch_all: [calico_peering_catch_all]
  mesh: [calico_peering_mesh]
  plain_mesh: [nodeToNodeMeshEnabled]

# The options of calico_peering_plan that come from the hosts, in one walk through the inventory.
# What this host has from the play, and not from the inventory, holds for the other hosts too.
_calico_peering_inventory: >-
  {%- set mine, variables = _calico_peering_host, _calico_peering_variables -%}
  {%- set inventory, playing, batch = hostvars[inventory_hostname], ansible_play_hosts_all, ansible_play_batch -%}
  {%- set reflectors, selected = _calico_reflector_hosts, calico_peering_hosts -%}
  {%- set members = _calico_cluster_hosts or playing -%}
  {%- set first = _calico_control_plane_hosts[0] | default(members[0]) -%}
  {%- set shared = {'reflectors': reflectors | length > 0, 'catch_all': 'auto', 'mesh': 'auto', 'plain_mesh': true} -%}
  {%- for key, names in variables.items() if key != 'node' and not names | select('in', inventory) | list -%}
  {%-   set _ = shared.update({key: mine[key]}) -%}
  {%- endfor -%}
  {%- set hosts, assume = [], [] -%}
  {%- for name in members -%}
  {%-   set theirs, host = hostvars[name], dict(shared) -%}
  {%-   if name in playing and '_calico_peering_host' in theirs -%}
  {%-     set _ = host.update(theirs['_calico_peering_host']) -%}
  {%-   else -%}
  {%-     for key, names in variables.items() -%}
  {%-       for variable in names | reverse if variable in theirs -%}
  {%-         set _ = host.update({key: theirs[variable]}) -%}
  {%-       endfor -%}
  {%-     endfor -%}
  {%-   endif -%}
  {%-   set _ = hosts.append(dict(
          host, name=name, first_control_plane=name == first, selected=name in selected,
          reflector=name in reflectors and host.get('reflector_state') != 'absent',
          uncertain=mine.peers_from_play and name not in batch)) -%}
  {%-   if ansible_check_mode -%}
  {%-     set predicted = theirs._calico_route_reflector_predicted | default({}) -%}
  {%-     set _ = assume.extend([theirs._calico_route_reflector_result.resource | default(predicted)] | select) -%}
  {%-   endif -%}
  {%- endfor -%}
  {%- set cluster = hosts | selectattr('first_control_plane') | first -%}
  {%- set peering = cluster.reflectors | bool or cluster.get('peer_with_router', false) | bool -%}
  {{ {'hosts': hosts,
      'assume': assume,
      'reflectors': cluster.reflectors,
      'catch_all': none if cluster.catch_all == 'auto' else cluster.catch_all,
      'mesh': (false if peering else cluster.plain_mesh) if cluster.mesh == 'auto' else cluster.mesh} }}

# Before the first install, check mode has no datastore to ask.
_calico_peering_new_cluster: "{{ ansible_check_mode and not _calico_cluster_has_credentials }}"
