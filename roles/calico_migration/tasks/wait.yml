---
- name: Check the sessions
  ansible.builtin.import_tasks: sessions.yml

# A new session can drop again when both ends connect at once, and BIRD doesn't show when a peer has all its routes.
- name: Check that they last
  when: _calico_migration.pause > 0
  block:
    - name: Let the routes spread
      ansible.builtin.pause:
        seconds: "{{ _calico_migration.pause }}"

    - name: Check the sessions again
      ansible.builtin.include_tasks: sessions.yml
      vars:
        # Both checks share the step's deadline, which the pause doesn't count towards.
        _calico_bgp_check_since: "{{ _calico_bgp_check_started | float + _calico_migration.pause }}"
