---
# Not a loop: a failure of sudo would end one. Under run_once, an unreachable host ends the play unless errors are ignored too.
- name: Find out whether a control plane host answers
  calico_host_info:
  delegate_to: "{{ _calico_common_untried[0] }}"
  ignore_unreachable: true
  ignore_errors: true
  register: _calico_common_answer

- name: Note the answer
  vars:
    _calico_common_works: "{{ _calico_common_answer is reachable and _calico_common_answer is not failed }}"
  ansible.builtin.set_fact:
    _calico_chosen: "{{ _calico_common_untried[0] if _calico_common_works else '' }}"
    _calico_passed_over: "{{ _calico_passed_over | combine({} if _calico_common_works else {_calico_common_untried[0]: _calico_common_answer}) }}"

- name: Try the next
  ansible.builtin.include_tasks: try.yml
  when: _calico_chosen | length == 0 and _calico_common_untried | length > 0
