---
# For tasks/choose.yml. A host that the user named is the only choice.
_calico_common_choices: >-
  {{ [_calico_control_plane] if calico_common_control_plane_host or _calico_control_plane not in _calico_control_plane_hosts
     else _calico_choose_from | default(_calico_control_plane_hosts) }}
_calico_common_untried: "{{ _calico_common_choices | reject('in', _calico_passed_over | default({})) | list }}"
