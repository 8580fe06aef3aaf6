---
- name: Find out which hosts answer
  calico_host_info:
  ignore_unreachable: true
  register: _calico_doctor_host

- name: Choose a control plane host that answers  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _calico_doctor_reader: "{{ calico_common_control_plane_host or _calico_doctor_answering[0] | default('') }}"
  run_once: true

- name: Examine the cluster
  ansible.builtin.include_tasks: examine.yml
  vars:
    calico_common_control_plane_host: "{{ _calico_doctor_reader }}"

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
