---
# For tasks/choose.yml. A host that the user named is the only one that may read.
_calico_common_readers: >-
  {{ [_calico_control_plane] if calico_common_control_plane_host or _calico_control_plane not in _calico_control_plane_hosts
     else _calico_choose_from | default(_calico_control_plane_hosts) }}

# Any host can read the inventory, but trying each of a cluster that is down would take long.
_calico_common_untried: >-
  {{ (_calico_common_readers + (ansible_play_batch | difference(_calico_common_readers) | sort)[:2])
     | reject('in', _calico_passed_over) | list }}

_calico_common_outcome: "{{ _calico_answer.outcome | default('silent') }}"
