---
- name: Put the cluster under git
  hosts: datastores
  gather_facts: false
  roles:
    - calico_export
  tasks:
    - name: Adopt the exported objects
      ansible.builtin.import_tasks: tasks/apply.yml
