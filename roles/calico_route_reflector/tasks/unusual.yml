---
- name: Finish what the first try left
  block:
    - name: Remove the legacy service
      ansible.builtin.include_tasks: legacy.yml
      when: _calico_route_reflector.legacy_unit is defined or _calico_route_reflector.legacy_environment is defined

    - name: Ask the control plane hosts
      ansible.builtin.import_role:
        name: calico_common
        tasks_from: ask
      vars:
        _calico_ask: "{{ _calico_route_reflector.ask | default([]) }}"

    - name: Write with this host's credentials
      calico_role_reflector:
        step: again
        asked: true
      when: not _calico_route_reflector.leaving
      register: _calico_route_reflector_again

    - name: Let the control plane write
      ansible.builtin.include_tasks: from_control_plane.yml
      when: not _calico_route_reflector_again.done | default(false)

  always:
    # From here on the datastore shows the outcome, except in check mode, where later batches go by the announcement.
    - name: Tell the other reflectors that this removal is over
      calico_role_reflector:
        step: withdraw
      when: _calico_route_reflector.leaving and not ansible_check_mode
