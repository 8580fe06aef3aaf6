---
- name: Write the peerings, then set the mesh, then prune
  ansible.builtin.import_tasks: apply.yml
  vars:
    _calico_peering_steps: [peerings, mesh, prune]
