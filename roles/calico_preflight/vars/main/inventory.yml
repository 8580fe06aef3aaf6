---
# What can be judged from the inventory alone.
_calico_preflight_modes: [Always, CrossSubnet, Never]
_calico_preflight_name_pattern: '(?=.{2,63}\Z)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\Z'
_calico_preflight_ipv4_pattern: '((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(\.(?!\Z)|\Z)){4}\Z'

_calico_preflight_datastore_named: "{{ _calico_common_expected in ['kdd', 'etcd'] }}"
_calico_preflight_on_etcd: >-
  {{ _calico_common_expected == 'etcd' or _calico_preflight_datastore_named and _calico_cluster_datastore == 'etcd' }}

# Kubespray has renamed this table and changed its shape. Outside Kubespray there is none.
_calico_preflight_supported_versions: >-
  {%- set table = calico_crds_checksums | default(calico_crds_archive_checksums) | default({}) -%}
  {{ table.no_arch | default(table) | list }}

_calico_preflight_inventory_rules:
  - check: inventory
    when: "{{ hostvars[_calico_settings_host].ipip | default(ipip) is defined }}"
    msg: ipip is no longer read. Remove it, and set calico_ipip_mode to Always, CrossSubnet or Never.
  - check: inventory
    when: "{{ hostvars[_calico_settings_host].ipip_mode | default(ipip_mode) is defined }}"
    msg: ipip_mode is no longer read. Rename it to calico_ipip_mode.
  - check: inventory
    when: "{{ hostvars[_calico_settings_host].calcio_ipam_autoallocateblocks | default(calcio_ipam_autoallocateblocks) is defined }}"
    msg: calcio_ipam_autoallocateblocks is misspelt and no longer read. Rename it to calico_ipam_autoallocateblocks.
  - check: inventory
    when: >-
      {{ calico_version is defined and _calico_preflight_supported_versions | length > 0
         and calico_version not in _calico_preflight_supported_versions }}
    msg: >-
      calico_version is {{ calico_version | default('') }}, for which this Kubespray has no checksums.
      Set it to one of {{ _calico_preflight_supported_versions | join(', ') }}.
  - check: inventory
    when: "{{ not _calico_preflight_datastore_named }}"
    msg: calico_datastore is '{{ _calico_common_expected }}'. Set it to kdd or etcd. The cluster was not checked.
  - check: inventory
    when: "{{ calico_preflight_pool_name | string is not match(_calico_preflight_name_pattern) }}"
    msg: >-
      calico_pool_name is '{{ calico_preflight_pool_name }}'. Set it to 2 to 63 lower-case letters, digits, hyphens and dots,
      with a letter or digit at each end and beside each dot.
  - check: inventory
    when: "{{ calico_preflight_network_backend not in ['bird', 'vxlan', 'none'] }}"
    msg: calico_network_backend is '{{ calico_preflight_network_backend }}'. Set it to bird, vxlan or none.
  - check: inventory
    when: "{{ calico_preflight_ipip_mode not in _calico_preflight_modes }}"
    msg: calico_ipip_mode is '{{ calico_preflight_ipip_mode }}'. Set it to Always, CrossSubnet or Never.
  - check: inventory
    when: "{{ calico_preflight_vxlan_mode not in _calico_preflight_modes }}"
    msg: calico_vxlan_mode is '{{ calico_preflight_vxlan_mode }}'. Set it to Always, CrossSubnet or Never.
  - check: inventory
    when: "{{ calico_preflight_ipip_mode in ['Always', 'CrossSubnet'] and calico_preflight_vxlan_mode in ['Always', 'CrossSubnet'] }}"
    msg: >-
      calico_ipip_mode is {{ calico_preflight_ipip_mode }} and calico_vxlan_mode is {{ calico_preflight_vxlan_mode }},
      but a pool can use only one of them. Set the other to Never.
  - check: inventory
    when: "{{ calico_preflight_ipv6_stack | bool and calico_preflight_ipip_mode_ipv6 != 'Never' }}"
    msg: calico_ipip_mode_ipv6 is '{{ calico_preflight_ipip_mode_ipv6 }}', but IPIP doesn't carry IPv6. Set it to Never.
  - check: inventory
    when: "{{ calico_preflight_ipv6_stack | bool and calico_preflight_vxlan_mode_ipv6 not in _calico_preflight_modes }}"
    msg: calico_vxlan_mode_ipv6 is '{{ calico_preflight_vxlan_mode_ipv6 }}'. Set it to Always, CrossSubnet or Never.
  - check: inventory
    when: "{{ calico_preflight_apiserver_enabled | bool and _calico_preflight_on_etcd }}"
    msg: calico_apiserver_enabled is true, which needs calico_datastore kdd, but the datastore is etcd. Set calico_apiserver_enabled to false.
  - check: inventory
    when: "{{ calico_preflight_typha_enabled | bool and _calico_preflight_on_etcd }}"
    msg: typha_enabled is true, which needs calico_datastore kdd, but the datastore is etcd. Set typha_enabled to false.
  - check: advice
    when: >-
      {{ (calico_preflight_peer_with_reflectors | bool or calico_preflight_peer_with_routers | bool)
         and calico_preflight_network_backend in ['vxlan', 'none'] }}
    msg: >-
      The inventory asks for BGP peerings, but calico_network_backend is {{ calico_preflight_network_backend }}, which runs
      no BGP daemon, so they will have no effect. Set calico_network_backend to bird.
  - check: advice
    when: "{{ calico_preflight_peer_with_reflectors | bool and _calico_reflector_hosts | length == 0 }}"
    msg: peer_with_calico_rr is true, but the group calico_rr has no hosts. Add the reflectors to it, or set peer_with_calico_rr to false.

# A value from the play holds for every reflector; this host's value from the inventory does not.
# Newer Kubesprays fill k8s_cluster at run time, and under --limit only with the selected hosts.
_calico_preflight_reflector_rules: >-
  {%- set mine = hostvars[inventory_hostname] -%}
  {%- set own_for_all = calico_route_reflector_cluster_id | default('')
                        if 'calico_route_reflector_cluster_id' not in mine and 'cluster_id' not in mine else '' -%}
  {%- set for_all = own_for_all or (cluster_id | default('') if 'cluster_id' not in mine else '') -%}
  {%- set members = groups['k8s-cluster'] | default([]) + groups['k8s_cluster'] | default([]) -%}
  {%- set rules = [] -%}
  {%- for host in _calico_reflector_hosts -%}
  {%-   set theirs = hostvars[host] -%}
  {%-   set id = theirs.calico_route_reflector_cluster_id | default(theirs.cluster_id) | default(for_all) or '' -%}
  {%-   set _ = rules.append({
          'check': 'inventory',
          'when': theirs.calico_route_reflector_state | default('present') == 'present' and id | string is not match(_calico_preflight_ipv4_pattern),
          'msg': 'Route reflector ' ~ host ~ ' has ' ~ ("the cluster_id '" ~ id ~ "'" if id else 'no cluster_id')
                 ~ '. Set cluster_id on that host to an IPv4 address, such as 1.0.0.1.'}) -%}
  {%-   set _ = rules.append({
          'check': 'inventory',
          'when': members | length > 0 and host not in members and (ansible_limit is not defined or host in ansible_play_hosts_all),
          'msg': 'Route reflector ' ~ host ~ ' is in the group calico_rr, but not in k8s_cluster. Make calico_rr a child of k8s_cluster.'}) -%}
  {%- endfor -%}
  {{ rules }}
