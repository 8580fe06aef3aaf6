---
- name: Migrate
  any_errors_fatal: true
  vars:
    _calico_stand_in: "{{ _calico_migration_writer | default('') }}"
  block:
    - name: Choose a control plane host that is not known to be down  # noqa: run-once[task]
      ansible.builtin.set_fact:
        _calico_migration_writer: "{{ _calico_migration_live_control_plane[0] | default('') }}"
      run_once: true

    - name: Plan
      ansible.builtin.import_tasks: plan.yml

    # Also what holds up a second run while the last step of the first has not taken effect.
    - name: Check the sessions as they are
      ansible.builtin.include_tasks: wait.yml
      when: _calico_migration_planned.check_first

    - name: Take the steps
      ansible.builtin.include_tasks: step.yml
      loop: "{{ _calico_migration_planned.steps }}"
      loop_control:
        loop_var: _calico_migration_step
        label: "{{ _calico_migration_step.name }}"
      when: not ansible_check_mode

    - name: Warn of an inventory that would undo the migration  # noqa: run-once[task]
      calico_report:
        warnings:
          - >-
            {{ 'The group calico_rr still has hosts' if _calico_reflector_hosts else 'peer_with_calico_rr is still true' }},
            so the inventory still asks for route reflectors. Before the next ordinary run,
            {{ 'empty the group and ' if _calico_reflector_hosts else '' }}unset peer_with_calico_rr.
      run_once: true
      delegate_to: "{{ _calico_control_plane }}"
      when:
        - calico_migration_to == 'mesh'
        - _calico_reflector_hosts | length > 0 or _calico_migration_still_peering
