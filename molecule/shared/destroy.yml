---
- name: Stop the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the datastores
      ansible.builtin.command:
        argv: ["{{ lab_command }}", down, "{{ lab_state }}"]
      changed_when: true
