---
- name: Start the clock
  ansible.builtin.set_fact:
    _calico_bgp_check_started: "{{ _calico_bgp_check_since | default(now().timestamp()) }}"

- name: Wait in rounds
  ansible.builtin.import_tasks: round.yml

# In check mode the tasks that would bring BGP up have not really run, so a failure is a warning.
- name: Say what is wrong with BGP
  vars:
    _calico_bgp_check_failure: "{{ [calico_bgp_check_result.msg] if 'error_kind' in calico_bgp_check_result else [] }}"
  calico_report:
    problems: "{{ [] if ansible_check_mode else _calico_bgp_check_failure }}"
    warnings: "{{ _calico_bgp_check_warnings + (_calico_bgp_check_failure if ansible_check_mode else []) }}"
    error_kind: "{{ calico_bgp_check_result.error_kind | default(omit) }}"
  when: "'error_kind' in calico_bgp_check_result or _calico_bgp_check_warnings | length > 0"
