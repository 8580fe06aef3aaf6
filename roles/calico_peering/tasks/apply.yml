---
- name: Plan
  ansible.builtin.import_tasks: read.yml

- name: Carry out the plan  # noqa: run-once[task]
  run_once: true
  delegate_to: "{{ _calico_control_plane }}"
  block:
    - name: Write the peerings and the mesh setting, in that order
      calico_resource:
        connection: "{{ _calico_cluster_connection }}"
        definition: "{{ _calico_peering_planned.definitions }}"
      when:
        - _calico_peering_planned.definitions | length > 0
        - not _calico_peering_new_cluster

    - name: Remove the peers that the inventory no longer asks for
      calico_resource:
        connection: "{{ _calico_cluster_connection }}"
        definition: "{{ _calico_peering_planned.removals }}"
        state: absent
      when: _calico_peering_planned.removals | length > 0

    - name: Show what would be written once the cluster and its Nodes exist
      vars:
        _calico_peering_unwritable: >-
          {{ _calico_peering_planned.postponed + (_calico_peering_planned.definitions if _calico_peering_new_cluster else []) }}
      ansible.builtin.debug:
        msg: "{{ _calico_peering_unwritable }}"
      changed_when: true
      when: _calico_peering_unwritable | length > 0

    # Kept on one host, where later batches and plays find it.
    - name: Remember what check mode did not write
      ansible.builtin.set_fact:
        _calico_peering_predicted: >-
          {{ hostvars[_calico_control_plane]._calico_peering_predicted | default([])
             + _calico_peering_planned.postponed + _calico_peering_planned.definitions }}
      delegate_facts: true
      when: ansible_check_mode
