---
# Only reads. What is wrong is left in _calico_preflight_problems and _calico_preflight_warnings.
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
  when: _calico_preflight_datastore_named

- name: Read from the control plane  # noqa: run-once[task]
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  block:
    # A failure with an error_kind goes into the report. Any other means that the module itself could not run.
    - name: Read the cluster's Calico version
      calico_version_check:
        connection: "{{ _calico_cluster_connection }}"
        minimum: "{{ calico_preflight_minimum_version }}"
        timeout: "{{ calico_preflight_timeout }}"
      when:
        - _calico_preflight_datastore_named
        - _calico_cluster_has_credentials
      register: _calico_preflight_version
      failed_when: _calico_preflight_version is failed and 'error_kind' not in _calico_preflight_version

    # Even without a version: an install that stopped half-way has pools, but no calico-node has reported yet.
    - name: Read the pools
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: IPPool
        timeout: "{{ calico_preflight_timeout }}"
      when:
        - _calico_preflight_version is not skipped
        - _calico_preflight_version.error_kind | default('version') == 'version'
      register: _calico_preflight_pools
      failed_when: _calico_preflight_pools is failed and 'error_kind' not in _calico_preflight_pools

    - name: Read whether the mesh is on
      calico_resource_info:
        connection: "{{ _calico_cluster_connection }}"
        kind: BGPConfiguration
        name: default
        timeout: "{{ calico_preflight_timeout }}"
      when:
        - _calico_preflight_version.installed | default(false)
        - _calico_preflight_pools is not skipped and 'error_kind' not in _calico_preflight_pools
        - _calico_preflight_turns_mesh_off
      register: _calico_preflight_bgp
      failed_when: _calico_preflight_bgp is failed and 'error_kind' not in _calico_preflight_bgp

    - name: Compare the pools with the inventory
      calico_pool_check:
        pools: "{{ _calico_preflight_wanted_pools }}"
        stored: "{{ omit if _calico_preflight_read_failure else _calico_preflight_pools.resources | default([]) }}"
      register: _calico_preflight_drift

    - name: Apply the rules
      ansible.builtin.set_fact:
        _calico_preflight_broken: >-
          {{ (_calico_preflight_inventory_rules + _calico_preflight_reflector_rules
              + _calico_preflight_cluster_rules + _calico_preflight_pool_rules) | selectattr('when') | list }}
