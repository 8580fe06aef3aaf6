---
_calico_route_reflector_label: i-am-a-route-reflector

_calico_route_reflector_all_labels: >-
  {%- set id = calico_route_reflector_id -%}
  {{ dict(calico_route_reflector_labels or {}, **{_calico_route_reflector_label: 'true'})
     | combine({} if id in ['', none] else {'calico-rr-id': id | string}) }}
