---
_calico_datastore_wait_down: "{{ _calico_datastore_wait_result.endpoints | default([]) | rejectattr('ready') | list }}"

# No facts here: they are what may be stale.
_calico_datastore_wait_address_variables: [etcd_access_address, access_ip, ip, access_ip6, ip6, ansible_host, inventory_hostname]

_calico_datastore_wait_addresses: >-
  {%- set addresses = [] -%}
  {%- for host in _calico_etcd_hosts -%}
  {%-   set theirs = hostvars[host] -%}
  {%-   for variable in _calico_datastore_wait_address_variables if theirs[variable] | default('') -%}
  {%-     set _ = addresses.append(theirs[variable] | string | lower) -%}
  {%-   endfor -%}
  {%- endfor -%}
  {{ addresses | unique }}

_calico_datastore_wait_explanations: >-
  {%- set known = _calico_datastore_wait_addresses if _calico_cluster_datastore == 'etcd' else [] -%}
  {%- set lines = [] -%}
  {%- for endpoint in _calico_datastore_wait_down -%}
  {%-   set line = endpoint.url ~ ' is not ready (' ~ endpoint.error_kind ~ '): ' ~ endpoint.msg | trim('.') ~ '.' -%}
  {%-   set address = endpoint.url | urlsplit('hostname') -%}
  {%-   set stale = ' ' ~ address ~ ' is no address that the inventory gives for an etcd host (' ~ known | join(', ') ~ ').'
                    ~ ' It may come from an old cached fact: run again with --flush-cache.' -%}
  {%-   set _ = lines.append(line ~ (stale if known and address not in known else '')) -%}
  {%- endfor -%}
  {{ lines }}
