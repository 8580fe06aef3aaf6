---
- name: Find the datastore
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
    rolespec_validate: false

- name: Note each host's peering variables
  ansible.builtin.set_fact:
    _calico_peering_host: "{{ _calico_peering_own }}"

- name: Plan the peerings  # noqa: run-once[task]
  run_once: true
  block:
    - name: Gather the whole inventory's peering variables
      ansible.builtin.set_fact:
        _calico_peering_cluster: "{{ _calico_peering_inventory }}"

    - name: Compare the inventory's peerings with the datastore's
      calico_peering_plan:
        connection: "{{ _calico_cluster_connection }}"
        hosts: "{{ _calico_peering_cluster.hosts }}"
        reflectors: "{{ _calico_peering_cluster.reflectors }}"
        catch_all: "{{ omit if _calico_peering_cluster.catch_all is none else _calico_peering_cluster.catch_all }}"
        mesh: "{{ _calico_peering_cluster.mesh }}"
        steps: "{{ _calico_peering_steps }}"
        write_routers: "{{ _calico_peering_write_routers | default(true) }}"
        prune: "{{ calico_peering_prune }}"
        wait: "{{ calico_peering_wait_timeout | float > 0 }}"
        timeout: "{{ calico_peering_wait_timeout if calico_peering_wait_timeout | float > 0 else omit }}"
        new_cluster: "{{ _calico_peering_new_cluster }}"
        assume: >-
          {{ hostvars[_calico_control_plane]._calico_peering_predicted | default([]) + _calico_peering_cluster.assume
             if ansible_check_mode else [] }}
      delegate_to: "{{ _calico_control_plane }}"
      register: _calico_peering_planned
