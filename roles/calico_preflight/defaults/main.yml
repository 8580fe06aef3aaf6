---
calico_preflight_warn_only: []
calico_preflight_fail_when_unreachable: false
calico_preflight_timeout: 8

# Kubespray's variables, then its defaults. The hostvars serve a play that starts on a host outside the cluster.
calico_preflight_skip: >-
  {{ hostvars[_calico_settings_host].ignore_assert_errors | default(ignore_assert_errors) | default(false) | bool }}
calico_preflight_minimum_version: >-
  {{ hostvars[_calico_settings_host].calico_min_version_required | default(calico_min_version_required) | default('3.27.0') }}
calico_preflight_network_backend: >-
  {{ hostvars[_calico_settings_host].calico_network_backend | default(calico_network_backend) | default('vxlan') }}
calico_preflight_typha_enabled: >-
  {{ hostvars[_calico_settings_host].typha_enabled | default(typha_enabled) | default(false) | bool }}
calico_preflight_apiserver_enabled: >-
  {{ hostvars[_calico_settings_host].calico_apiserver_enabled | default(calico_apiserver_enabled) | default(false) | bool }}
calico_preflight_peer_with_reflectors: >-
  {{ hostvars[_calico_settings_host].peer_with_calico_rr | default(_calico_peer_with_reflectors) | bool }}
calico_preflight_peer_with_routers: >-
  {{ hostvars[_calico_settings_host].peer_with_router | default(peer_with_router) | default(false) | bool }}
calico_preflight_mesh_enabled: >-
  {{ hostvars[_calico_settings_host].nodeToNodeMeshEnabled | default(nodeToNodeMeshEnabled) | default(true) | bool }}
calico_preflight_pool_name: >-
  {{ hostvars[_calico_settings_host].calico_pool_name | default(calico_pool_name) | default('default-pool') }}
calico_preflight_ipv4_stack: >-
  {{ hostvars[_calico_settings_host].ipv4_stack | default(ipv4_stack) | default(true) | bool }}
calico_preflight_pods_subnet: >-
  {{ hostvars[_calico_settings_host].kube_pods_subnet | default(kube_pods_subnet) | default('10.233.64.0/18') }}
calico_preflight_pool_cidr: >-
  {{ hostvars[_calico_settings_host].calico_pool_cidr | default(calico_pool_cidr) | default(calico_preflight_pods_subnet) }}
calico_preflight_pool_blocksize: >-
  {{ hostvars[_calico_settings_host].calico_pool_blocksize | default(calico_pool_blocksize) | default(26) }}
calico_preflight_ipip_mode: >-
  {{ hostvars[_calico_settings_host].calico_ipip_mode | default(calico_ipip_mode) | default('Never') }}
calico_preflight_vxlan_mode: >-
  {{ hostvars[_calico_settings_host].calico_vxlan_mode | default(calico_vxlan_mode) | default('Always') }}
calico_preflight_ipv6_stack: >-
  {{ hostvars[_calico_settings_host].ipv6_stack | default(ipv6_stack)
     | default(hostvars[_calico_settings_host].enable_dual_stack_networks) | default(enable_dual_stack_networks) | default(false) | bool }}
calico_preflight_pods_subnet_ipv6: >-
  {{ hostvars[_calico_settings_host].kube_pods_subnet_ipv6 | default(kube_pods_subnet_ipv6) | default('fd85:ee78:d8a6:8607::1:0000/112') }}
calico_preflight_pool_cidr_ipv6: >-
  {{ hostvars[_calico_settings_host].calico_pool_cidr_ipv6 | default(calico_pool_cidr_ipv6) | default(calico_preflight_pods_subnet_ipv6) }}
calico_preflight_pool_blocksize_ipv6: >-
  {{ hostvars[_calico_settings_host].calico_pool_blocksize_ipv6 | default(calico_pool_blocksize_ipv6) | default(122) }}
calico_preflight_ipip_mode_ipv6: >-
  {{ hostvars[_calico_settings_host].calico_ipip_mode_ipv6 | default(calico_ipip_mode_ipv6) | default('Never') }}
calico_preflight_vxlan_mode_ipv6: >-
  {{ hostvars[_calico_settings_host].calico_vxlan_mode_ipv6 | default(calico_vxlan_mode_ipv6) | default('Always') }}
