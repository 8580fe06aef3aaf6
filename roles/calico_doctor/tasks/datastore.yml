---
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
    rolespec_validate: false

- name: Probe every endpoint  # noqa: run-once[task]
  calico_wait_for_datastore:
    connection: "{{ _calico_cluster_connection }}"
    require: all
    timeout: "{{ calico_doctor_timeout }}"
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_doctor_datastore
  failed_when: _calico_doctor_datastore is failed and 'error_kind' not in _calico_doctor_datastore
