---
_calico_route_reflector_label: i-am-a-route-reflector

_calico_route_reflector_all_labels: >-
  {%- set id = calico_route_reflector_id -%}
  {{ dict(calico_route_reflector_labels or {}, **{_calico_route_reflector_label: 'true'})
     | combine({} if id in ['', none] else {'calico-rr-id': id | string}) }}

# The host writes its own Node with its own credentials. Anything else goes through tasks/unusual.yml.
_calico_route_reflector_usual: >-
  {{ true if calico_route_reflector_state == 'present' and calico_route_reflector_cluster_id
             and (calico_connection or _calico_common_host.found) and not _calico_common_host.existing else false }}
