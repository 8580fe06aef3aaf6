---
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster

# In check mode a new cluster has no credentials: the tasks that make them have not really run.
- name: Wait from the control plane  # noqa: run-once[task]
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  when: _calico_cluster_has_credentials or not ansible_check_mode
  block:
    - name: Wait for Calico's datastore
      calico_wait_for_datastore:
        connection: "{{ _calico_cluster_connection }}"
        require: "{{ calico_datastore_wait_require }}"
        timeout: "{{ calico_datastore_wait_timeout }}"
      register: _calico_datastore_wait_result
      # The next task fails instead, with what only the inventory can add.
      failed_when: _calico_datastore_wait_result is failed and not _calico_datastore_wait_down

    - name: Explain the endpoints that are not ready
      vars:
        _calico_datastore_wait_failed: "{{ 'error_kind' in _calico_datastore_wait_result }}"
      calico_report:
        problems: "{{ _calico_datastore_wait_explanations if _calico_datastore_wait_failed else [] }}"
        warnings: "{{ [] if _calico_datastore_wait_failed else _calico_datastore_wait_explanations }}"
        error_kind: "{{ _calico_datastore_wait_result.error_kind | default(omit) }}"
      when: _calico_datastore_wait_down | length > 0
