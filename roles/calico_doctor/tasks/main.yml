---
- name: Examine the cluster
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: choose
    rolespec_validate: false
  vars:
    _calico_job: examine
    _calico_job_title: Examine the datastore, and compare it with the inventory
    _calico_choose_from: >-
      {{ _calico_control_plane_hosts | select('in', ansible_play_hosts_all) | list
         + _calico_control_plane_hosts | reject('in', ansible_play_hosts_all) | list }}

# A failure with an error_kind is an ordinary entry of the report. Any other means that the module could not run.
- name: Ask each host for BIRD's sessions
  calico_role_bgp_info:
    briefed_by: _calico_answer
  when: inventory_hostname not in _calico_answer.left_out
  ignore_unreachable: true
  ignore_errors: true
  register: _calico_doctor_bird
  failed_when: _calico_doctor_bird is failed and 'error_kind' not in _calico_doctor_bird

- name: Report  # noqa: run-once[task]
  run_once: true
  block:
    - name: Keep the examination
      ansible.builtin.set_fact:
        _calico_doctor_examination: "{{ _calico_answer.examination }}"

    - name: Print the report
      ansible.builtin.import_role:
        name: calico_common
        tasks_from: choose
        rolespec_validate: false
      vars:
        _calico_job: report
        _calico_job_title: Print the report
        _calico_job_examination: "{{ _calico_doctor_examination }}"
        _calico_job_collect: _calico_doctor_bird
        _calico_choose_first: "{{ _calico_chosen }}"

    - name: Publish the report
      ansible.builtin.set_fact:
        calico_doctor_report: "{{ _calico_answer.report }}"

    - name: Write the report as Markdown
      ansible.builtin.copy:
        content: "{{ _calico_answer.markdown.text }}"
        dest: "{{ _calico_answer.markdown.file | expanduser | realpath }}"
        mode: "0644"
      delegate_to: localhost
      become: false
      vars:
        ansible_become: false
      when: _calico_answer.markdown is defined

    - name: Fail on what was found
      ansible.builtin.fail:
        msg: "{{ _calico_answer.verdict }}"
      when: _calico_answer.fatal
