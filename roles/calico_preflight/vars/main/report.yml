---
# A rule is {check, when, msg} and perhaps an error_kind. It is a warning when its check is in _calico_preflight_lenient.
# tasks/inspect.yml keeps the rules that apply in _calico_preflight_broken.
_calico_preflight_lenient: >-
  {{ ['advice'] + ([] if calico_preflight_fail_when_unreachable | bool else ['unreachable'])
     + ['version', 'ipv4_pool', 'ipv6_pool'] | select('in', calico_preflight_warn_only or []) | list }}

_calico_preflight_problems: "{{ _calico_preflight_broken | rejectattr('check', 'in', _calico_preflight_lenient) | list }}"
_calico_preflight_warnings: "{{ _calico_preflight_broken | selectattr('check', 'in', _calico_preflight_lenient) | list }}"
