---
# As tasks of this role, which alone sees the defaults of Kubespray's Calico role while it is being included.
- name: Check the inventory and the cluster
  ansible.builtin.import_tasks: ../../calico_preflight/tasks/main.yml
