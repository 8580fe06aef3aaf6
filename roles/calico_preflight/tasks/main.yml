---
- name: Check, unless that is turned off
  when: not calico_preflight_skip | default(ignore_assert_errors) | default(false) | bool
  block:
    - name: Check
      ansible.builtin.import_tasks: check.yml

    - name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
      ansible.builtin.include_tasks: again.yml
      run_once: true
      when: _calico_preflight.ask is defined
