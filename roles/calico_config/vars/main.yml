---
# Each setting, calico_config_NAME, and the Kubespray variables that its default reads.
_calico_config_variables:
  ipv4_stack: [ipv4_stack]
  ipv6_stack: [ipv6_stack, enable_dual_stack_networks]
  pool_name: [calico_pool_name]
  pods_subnet: [kube_pods_subnet]
  pool_cidr: [calico_pool_cidr]
  pool_blocksize: [calico_pool_blocksize]
  ipip_mode: [calico_ipip_mode]
  vxlan_mode: [calico_vxlan_mode]
  nat_outgoing: [nat_outgoing]
  pods_subnet_ipv6: [kube_pods_subnet_ipv6]
  pool_cidr_ipv6: [calico_pool_cidr_ipv6]
  pool_blocksize_ipv6: [calico_pool_blocksize_ipv6]
  ipip_mode_ipv6: [calico_ipip_mode_ipv6]
  vxlan_mode_ipv6: [calico_vxlan_mode_ipv6]
  nat_outgoing_ipv6: [nat_outgoing_ipv6]
  felix_reporting_interval: [calico_felix_reporting_interval]
  felix_log_severity: [calico_felix_log_severity_screen]
  felix_floating_ips: [calico_felix_floating_ips]
  feature_detect_override: [calico_feature_detect_override]
  bpf_enabled: [calico_bpf_enabled]
  bpf_log_level: [calico_bpf_log_level]
  bpf_service_mode: [calico_bpf_service_mode]
  wireguard_enabled: [calico_wireguard_enabled]
  as_number: [global_as_num]
  no_as_number: [calico_no_global_as_num]
  bgp_listen_port: [calico_bgp_listen_port]
  advertise_cluster_ips: [calico_advertise_cluster_ips]
  service_subnet: [kube_service_addresses]
  service_subnet_ipv6: [kube_service_addresses_ipv6]
  service_external_ips: [calico_advertise_service_external_ips]
  service_loadbalancer_ips: [calico_advertise_service_loadbalancer_ips]
  remove_unwanted: []

# The host whose variables describe the cluster.
_calico_config_first: "{{ _calico_control_plane_hosts[0] | default(ansible_play_batch[0]) }}"

_calico_config_own: >-
  {%- set settings = {} -%}
  {%- for name in _calico_config_variables -%}
  {%-   set _ = settings.update({name: query('ansible.builtin.vars', 'calico_config_' ~ name)[0]}) -%}
  {%- endfor -%}
  {{ settings }}

# When the play leaves that host out, this one stands in, with that host's values wherever the inventory tells them apart.
# `unknown` lists the variables that only this host has, and that so hide the default.
_calico_config_borrowed: >-
  {%- set mine, theirs = hostvars[inventory_hostname], hostvars[_calico_config_first] -%}
  {%- set settings, unknown = dict(_calico_config_own), [] -%}
  {%- for name, stock in _calico_config_variables.items() -%}
  {%-   set variables = ['calico_config_' ~ name] + stock -%}
  {%-   set here, there = variables | select('in', mine) | list, variables | select('in', theirs) | list -%}
  {%-   if there and (not here or mine[here[0]] != theirs[there[0]]) -%}
  {%-     set _ = settings.update({name: theirs[there[0]]}) -%}
  {%-   elif here and not there and inventory_hostname in _calico_cluster_hosts + _calico_etcd_hosts -%}
  {%-     set _ = unknown.append(here[0]) -%}
  {%-   endif -%}
  {%- endfor -%}
  {{ {'settings': settings, 'unknown': unknown} }}

_calico_config_definitions: >-
  {%- set it = _calico_config_cluster.settings -%}
  {%- set felix = {
        'ipipEnabled': it.ipip_mode != 'Never',
        'vxlanEnabled': it.vxlan_mode != 'Never',
        'reportingInterval': it.felix_reporting_interval,
        'logSeverityScreen': it.felix_log_severity,
        'floatingIPs': it.felix_floating_ips,
        'featureDetectOverride': it.feature_detect_override,
        'bpfEnabled': it.bpf_enabled,
        'bpfLogLevel': it.bpf_log_level,
        'bpfExternalServiceMode': it.bpf_service_mode,
        'wireguardEnabled': it.wireguard_enabled} -%}
  {%- set objects, services = [('FelixConfiguration', 'default', felix)], [] -%}
  {%- for family, suffix in [('ipv4', ''), ('ipv6', '_ipv6')] if it[family ~ '_stack'] | bool -%}
  {%-   set _ = objects.append(('IPPool', it.pool_name ~ suffix | replace('_', '-'), {
          'cidr': it['pool_cidr' ~ suffix] or it['pods_subnet' ~ suffix],
          'blockSize': it['pool_blocksize' ~ suffix],
          'ipipMode': it['ipip_mode' ~ suffix],
          'vxlanMode': it['vxlan_mode' ~ suffix],
          'natOutgoing': it['nat_outgoing' ~ suffix]})) -%}
  {%-   set _ = services.append(it['service_subnet' ~ suffix]) -%}
  {%- endfor -%}
  {%- set bgp = {'listenPort': it.bgp_listen_port, 'logSeverityScreen': 'Info'} -%}
  {%- set _ = bgp.update({'asNumber': none if it.no_as_number | bool else it.as_number}) -%}
  {%- for field, cidrs in [('serviceClusterIPs', services if it.advertise_cluster_ips | bool else []),
                           ('serviceExternalIPs', it.service_external_ips),
                           ('serviceLoadBalancerIPs', it.service_loadbalancer_ips)] -%}
  {%-   set blocks = [] -%}
  {%-   for cidr in [cidrs] | flatten | select -%}
  {%-     set _ = blocks.append({'cidr': cidr}) -%}
  {%-   endfor -%}
  {%-   set _ = bgp.update({field: blocks or none}) -%}
  {%- endfor -%}
  {%- for field in ['asNumber', 'serviceClusterIPs', 'serviceLoadBalancerIPs'] if bgp[field] is none and not it.remove_unwanted | bool -%}
  {%-   set _ = bgp.pop(field) -%}
  {%- endfor -%}
  {%- set definitions = [] -%}
  {%- for kind, name, spec in objects + [('BGPConfiguration', 'default', bgp)] -%}
  {%-   set _ = definitions.append({'apiVersion': 'projectcalico.org/v3', 'kind': kind, 'metadata': {'name': name}, 'spec': spec}) -%}
  {%- endfor -%}
  {{ definitions }}

# Before the first install, check mode has no datastore to ask.
_calico_config_new_cluster: "{{ ansible_check_mode and not _calico_cluster_has_credentials }}"
