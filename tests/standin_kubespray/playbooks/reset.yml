---
- name: Prepare the inventory
  ansible.builtin.import_playbook: boilerplate.yml

- name: Reset
  hosts: k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: kubernetes/preinstall, tags: preinstall}
    - {role: reset, tags: reset}
