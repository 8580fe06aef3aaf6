---
# An argument spec accepts a string for a list, and leaves it a string.
_calico_migration_ignored: >-
  {{ [calico_migration_ignore_peers] | flatten | join(',') | split(',') | map('trim') | select | list }}
_calico_migration_labels: >-
  {{ [calico_migration_remove_labels] | flatten | join(',') | split(',') | map('trim') | select | list }}

_calico_migration_names: "{{ _calico_migration_planned.steps | map(attribute='name') | list }}"

# The cluster's hosts that this run would not look at.
_calico_migration_left_out: >-
  {{ _calico_node_names | dict2items | rejectattr('key', 'in', ansible_play_batch)
     | rejectattr('value', 'in', _calico_migration_ignored) | map(attribute='key') | list }}

_calico_migration_ignored_reflectors: >-
  {{ _calico_reflector_hosts | map('extract', _calico_node_names) | select('in', _calico_migration_ignored) | list }}

_calico_migration_live_control_plane: >-
  {%- set names, ignored = _calico_node_names, _calico_migration_ignored -%}
  {{ _calico_control_plane_hosts | reject('in', names | dict2items | selectattr('value', 'in', ignored) | map(attribute='key') | list) | list }}

_calico_migration_still_peering: >-
  {{ (_calico_cluster_hosts | map('extract', hostvars) | map(attribute='peer_with_calico_rr', default=false) | list
      + [peer_with_calico_rr | default(false)]) | map('bool') is any }}

_calico_migration_rules:
  - when: "{{ calico_network_backend | default('vxlan') != 'bird' }}"
    msg: calico_network_backend is {{ calico_network_backend | default('vxlan') }}, and only bird has BGP sessions to migrate.
  - when: "{{ _calico_migration_left_out | length > 0 }}"
    msg: >-
      A migration checks every node after every step, and this run leaves out {{ _calico_migration_left_out | join(', ') }}.
      Drop --limit and serial, or list the Nodes that are down in calico_migration_ignore_peers.
  - when: "{{ calico_migration_to == 'route_reflectors' and _calico_reflector_hosts | length == 0 }}"
    msg: The inventory has no route reflector. Put them in the group calico_rr, each with a cluster_id.
  - when: "{{ calico_migration_to == 'route_reflectors' and _calico_migration_ignored_reflectors | length > 0 }}"
    msg: >-
      calico_migration_ignore_peers lists {{ _calico_migration_ignored_reflectors | join(', ') }}, but the mesh can't go off
      on the word of an unchecked reflector. Bring it up, or take it out of calico_rr.
