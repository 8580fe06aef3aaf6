---
- name: Prepare the inventory
  ansible.builtin.import_playbook: boilerplate.yml

- name: Add workers
  hosts: k8s_cluster:!kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: network_plugin, tags: network}
