---
- name: Plan the peerings, and write nothing
  ansible.builtin.import_tasks: apply.yml
  vars:
    _calico_peering_steps: [peerings]
    _calico_peering_plan_only: true

- name: Publish the plan  # noqa: run-once[task]
  ansible.builtin.set_fact:
    calico_peering_plan: "{{ _calico_peering.plan }}"
  run_once: true
