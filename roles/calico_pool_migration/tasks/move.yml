---
- name: Create the new pool, disable the old one, and delete it once it is empty  # noqa: run-once[task]
  calico_role_pool_migration:
    with_names: true
    asked: "{{ _calico_asked | default(false) }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_pool_migration
