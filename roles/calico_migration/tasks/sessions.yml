---
- name: Wait until each node has exactly its expected sessions
  ansible.builtin.import_role:
    name: calico_bgp_check
    tasks_from: wait
    rolespec_validate: false
  vars:
    _calico_bgp_check_job: migration
    _calico_bgp_check_reader: "{{ _calico_migration.writer }}"
