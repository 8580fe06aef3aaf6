---
# A worker's own credentials can't read the peerings. Each round reads afresh: peers come and go during an update.
- name: Read once for all hosts
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: choose
    rolespec_validate: false
  vars:
    _calico_job: "{{ _calico_bgp_check_job | default('gate') }}"
    _calico_job_title: Work out the expected sessions
    _calico_job_started: "{{ _calico_bgp_check_started }}"
    _calico_choose_first: "{{ _calico_chosen }}"

# No filters in the conditions of these two: the first would cost each host's fork the loading of them all.
- name: Wait for BIRD's sessions
  calico_role_bgp_info:
    briefed_by: _calico_answer
  when: inventory_hostname not in _calico_answer.get('left_out', [inventory_hostname])
  register: calico_bgp_check_result

# A condition on the role that is false for the first host skips the reading for all. The others then start over.
- name: Wait longer
  ansible.builtin.include_tasks: again.yml
  when: calico_bgp_check_result.get('again', 'outcome' not in _calico_answer)
