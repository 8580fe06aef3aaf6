---
- name: Check the inventory and the cluster
  when: not calico_preflight_skip | bool
  block:
    - name: Inspect the cluster
      ansible.builtin.import_tasks: inspect.yml

    - name: Report on the inventory and the cluster  # noqa: run-once[task]
      calico_report:
        problems: "{{ _calico_preflight_problems | map(attribute='msg') | list }}"
        warnings: "{{ _calico_preflight_warnings | map(attribute='msg') | list }}"
        error_kind: "{{ _calico_preflight_problems[0].error_kind | default(omit) }}"
      run_once: true
      delegate_to: "{{ _calico_control_plane }}"
