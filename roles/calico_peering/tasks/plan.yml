---
- name: Plan the peerings, and write nothing
  ansible.builtin.import_tasks: read.yml
  vars:
    _calico_peering_steps: [peerings]

- name: Publish the plan  # noqa: run-once[task]
  ansible.builtin.set_fact:
    calico_peering_plan:
      definitions: "{{ _calico_peering_planned.definitions }}"
      reflectors: "{{ _calico_peering_planned.reflectors }}"
      mesh: "{{ _calico_peering_planned.mesh }}"
      pending: "{{ _calico_peering_planned.pending }}"
      obsolete: "{{ _calico_peering_planned.obsolete }}"
  run_once: true
