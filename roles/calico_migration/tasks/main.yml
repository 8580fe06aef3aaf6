---
- name: Migrate
  any_errors_fatal: true
  block:
    - name: Choose the host that writes
      ansible.builtin.import_role:
        name: calico_common
        tasks_from: choose
        rolespec_validate: false
      vars:
        _calico_job: writer
        _calico_job_title: Find a control plane host that is not known to be down

    - name: Check the inventory, and the topology after each step  # noqa: run-once[task]
      calico_role_migration:
        whole_inventory: true
        batch_settings: true
        asked: true
        passed_over: "{{ _calico_passed_over }}"
      run_once: true
      delegate_to: "{{ _calico_chosen }}"
      register: _calico_migration

    - name: Show the plan  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ _calico_migration.names or 'Nothing is left to do.' }}"
      changed_when: ansible_check_mode and _calico_migration.names | length > 0
      run_once: true

    # Also what holds up a second run while the last step of the first has not taken effect.
    - name: Check the sessions as they are
      ansible.builtin.include_tasks: wait.yml
      when: _calico_migration.check_first or ansible_check_mode

    - name: Give the preview
      ansible.builtin.include_tasks: preview.yml
      when: ansible_check_mode

    - name: Take the steps
      ansible.builtin.include_tasks: step.yml
      loop: "{{ _calico_migration.names }}"
      loop_control:
        loop_var: _calico_migration_step
        index_var: _calico_migration_index
      when: not ansible_check_mode

    - name: Warn of an inventory that would undo the migration  # noqa: run-once[task]
      calico_report:
        warnings: "{{ _calico_migration.reminders }}"
      run_once: true
      delegate_to: "{{ _calico_migration.writer }}"
      when: _calico_migration.reminders | length > 0
