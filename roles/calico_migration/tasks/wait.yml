---
- name: Check the sessions
  ansible.builtin.import_tasks: sessions.yml

# A new session can drop again when both ends connect at once, and BIRD doesn't show when a peer has all its routes.
- name: Check that they last
  when: calico_migration_pause | int > 0 and _calico_migration_names | length > 0 and not ansible_check_mode
  block:
    - name: Let the routes spread
      ansible.builtin.pause:
        seconds: "{{ calico_migration_pause }}"

    - name: Check the sessions again
      ansible.builtin.include_tasks: sessions.yml
      vars:
        # Both checks share the step's deadline, which the pause doesn't count towards.
        _calico_bgp_check_since: "{{ _calico_bgp_check_started | float + calico_migration_pause | int }}"
