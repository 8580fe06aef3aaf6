---
_calico_route_reflector_label: i-am-a-route-reflector
_calico_route_reflector_legacy_files:
  - "{{ calico_route_reflector_legacy_unit }}"
  - "{{ calico_route_reflector_legacy_environment }}"

_calico_route_reflector_all_labels: >-
  {%- set id = calico_route_reflector_id -%}
  {{ dict(calico_route_reflector_labels or {}, **{_calico_route_reflector_label: 'true'})
     | combine({} if id in ['', none] else {'calico-rr-id': id | string}) }}
