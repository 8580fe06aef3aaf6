---
- name: Preview  # noqa: run-once[task]
  run_once: true
  block:
    - name: Add what today's sessions would do to the run
      calico_role_migration:
        preview: "{{ _calico_migration.preview }}"
        collect: calico_bgp_check_result
      delegate_to: "{{ _calico_migration.writer }}"
      register: calico_migration_result

    - name: Show the preview
      ansible.builtin.debug:
        msg: "{{ calico_migration_result.lines }}"

    - name: Write the preview to a file
      ansible.builtin.copy:
        content: "{{ calico_migration_result.saved.text }}"
        dest: "{{ calico_migration_result.saved.file | expanduser | realpath }}"
        mode: "0644"
      check_mode: false
      delegate_to: localhost
      become: false
      vars:
        ansible_become: false
      when: calico_migration_result.saved is defined
