---
- name: Find out which hosts answer
  calico_host_info:
  ignore_unreachable: true
  ignore_errors: true
  register: _calico_doctor_host

- name: Choose a control plane host that answers
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: choose
    rolespec_validate: false
  vars:
    _calico_choose_from: "{{ _calico_doctor_readers }}"

- name: Examine the cluster
  ansible.builtin.include_tasks: examine.yml
  vars:
    _calico_stand_in: "{{ _calico_chosen }}"

- name: Report  # noqa: run-once[task]
  run_once: true
  block:
    - name: Put the report together
      ansible.builtin.set_fact:
        calico_doctor_report: "{{ _calico_doctor_cluster_sections + [_calico_doctor_sessions] }}"

    - name: Print the report
      ansible.builtin.debug:
        msg: "{{ _calico_doctor_lines }}"

    - name: Write the report as Markdown
      ansible.builtin.template:
        src: report.md.j2
        dest: "{{ calico_doctor_markdown | expanduser | realpath }}"
        mode: "0644"
      delegate_to: localhost
      become: false
      vars:
        ansible_become: false
      when: calico_doctor_markdown | length > 0

    - name: Fail on what was found
      ansible.builtin.fail:
        msg: "{{ _calico_doctor_verdict }}"
      when: _calico_doctor_levels | select('in', _calico_doctor_fatal[calico_doctor_fail_on]) | list | length > 0
