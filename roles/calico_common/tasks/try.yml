---
# Not a loop: a failure of sudo would end one. Under run_once, an unreachable host ends the play unless errors are ignored too.
- name: "{{ _calico_job_title }}"
  calico_role_survey:
    job: "{{ _calico_job }}"
    whole_inventory: "{{ _calico_job in ['writer', 'examine'] }}"
    batch_settings: "{{ _calico_job in ['gate', 'migration', 'examine'] }}"
    passed_over: "{{ _calico_passed_over }}"
    asked: "{{ _calico_common_asked }}"
    now: "{{ now().timestamp() }}"
    started: "{{ _calico_job_started | default(omit) }}"
    round: "{{ _calico_bgp_check_round | default(omit) }}"
    examination: "{{ _calico_job_examination | default(omit) }}"
    collect: "{{ _calico_job_collect | default(omit) }}"
  delegate_to: "{{ _calico_chosen or 'localhost' }}"
  ignore_unreachable: true
  ignore_errors: true
  register: _calico_answer
  failed_when: _calico_answer is failed and 'outcome' not in _calico_answer

- name: Try again if that host could not do it
  ansible.builtin.include_tasks: try_again.yml
  when: _calico_common_outcome != 'done'
