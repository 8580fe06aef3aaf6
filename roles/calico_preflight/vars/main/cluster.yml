---
# What is judged from the results of tasks/inspect.yml.
_calico_preflight_read_failure: >-
  {{ [_calico_preflight_version, _calico_preflight_pools, _calico_preflight_bgp]
     | selectattr('error_kind', 'defined') | rejectattr('error_kind', 'eq', 'version') | first | default({}) }}

_calico_preflight_turns_mesh_off: >-
  {{ calico_preflight_network_backend == 'bird'
     and (calico_preflight_peer_with_reflectors | bool or calico_preflight_peer_with_routers | bool or not calico_preflight_mesh_enabled | bool) }}

_calico_preflight_cluster_rules:
  - check: version
    error_kind: version
    when: "{{ _calico_preflight_version.error_kind | default('') == 'version' }}"
    msg: >-
      {{ _calico_preflight_version.msg | default('') }} The minimum comes from calico_min_version_required.
      To accept this cluster as it is, set calico_preflight_minimum_version, or add version to calico_preflight_warn_only.
  - check: "{{ 'inventory' if _calico_preflight_read_failure.error_kind | default('') == 'invalid_argument' else 'unreachable' }}"
    error_kind: "{{ _calico_preflight_read_failure.error_kind | default('') }}"
    when: "{{ _calico_preflight_read_failure | length > 0 }}"
    msg: >-
      Calico's datastore could not be read from {{ _calico_control_plane }}, so the cluster was not fully checked
      ({{ _calico_preflight_read_failure.error_kind | default('') }}): {{ _calico_preflight_read_failure.msg | default('') }}
      {{ '' if _calico_common_cluster_given else 'The credentials may be left from an earlier install.' }}
  - check: inventory
    when: "{{ _calico_common_expected == 'etcd' and _calico_common_cluster.cni.datastore_type | default('') == 'kubernetes' }}"
    msg: >-
      calico_datastore is etcd, but {{ _calico_common_cluster.cni.file | default('') }} on {{ _calico_control_plane }} shows that
      Calico runs on kdd, so this run would move it to an empty datastore. Set calico_datastore to kdd, or delete that file
      if it is left from an earlier install.
  - check: advice
    when: "{{ _calico_preflight_version.installed | default(false) and _calico_preflight_version.datastore_ready | default(true) is false }}"
    msg: >-
      The cluster's ClusterInformation has datastoreReady false, so Calico sets up no new pods. A datastore migration may be
      unfinished: see "calicoctl datastore migrate unlock".
  - check: advice
    when: >-
      {{ _calico_preflight_bgp is not skipped and 'error_kind' not in _calico_preflight_bgp
         and _calico_preflight_bgp.resources[0].spec.nodeToNodeMeshEnabled | default(true) is not false }}
    msg: >-
      This cluster is live on the node-to-node mesh, and this inventory turns the mesh off. An ordinary run doesn't wait for the
      new BGP sessions, so routes between nodes may be lost meanwhile. To move to route reflectors step by step, stop now and run
      tortie.calico.migrate_to_route_reflectors first.

_calico_preflight_wanted_pools: >-
  {{ ([{'name': calico_preflight_pool_name | string, 'ip_version': 4,
        'cidr': calico_preflight_pool_cidr, 'within': calico_preflight_pods_subnet, 'block_size': calico_preflight_pool_blocksize,
        'ipip_mode': calico_preflight_ipip_mode, 'vxlan_mode': calico_preflight_vxlan_mode}]
      if calico_preflight_ipv4_stack | bool else [])
     + ([{'name': calico_preflight_pool_name ~ '-ipv6', 'ip_version': 6,
          'cidr': calico_preflight_pool_cidr_ipv6, 'within': calico_preflight_pods_subnet_ipv6, 'block_size': calico_preflight_pool_blocksize_ipv6,
          'ipip_mode': calico_preflight_ipip_mode_ipv6, 'vxlan_mode': calico_preflight_vxlan_mode_ipv6}]
        if calico_preflight_ipv6_stack | bool else []) }}

_calico_preflight_pool_rules: >-
  {%- set rules = [] -%}
  {%- for problem in _calico_preflight_drift.problems -%}
  {%-   set suffix = '_ipv6' if problem.ip_version == 6 else '' -%}
  {%-   set variable = {'name': 'calico_pool_name',
                        'cidr': 'calico_pool_cidr' ~ suffix ~ ' (by default kube_pods_subnet' ~ suffix ~ ')',
                        'within': 'kube_pods_subnet' ~ suffix,
                        'block_size': 'calico_pool_blocksize' ~ suffix,
                        'ipip_mode': 'calico_ipip_mode' ~ suffix,
                        'vxlan_mode': 'calico_vxlan_mode' ~ suffix}[problem.key] -%}
  {%-   set remedy = 'Set ' ~ variable ~ ' to ' ~ problem.stored if problem.stored and problem.key != 'name' else 'Correct ' ~ variable -%}
  {%-   set _ = rules.append({'check': 'ipv' ~ problem.ip_version ~ '_pool', 'when': true, 'msg': problem.msg ~ ' ' ~ remedy ~ '.'}) -%}
  {%- endfor -%}
  {{ rules }}
