---
- name: Start the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the datastores and sshd
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - "{{ playbook_dir }}/start_lab.py"
          - "{{ lab_state }}"
          - "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/inventory/datastores.json"
      environment:
        PYTHONPATH: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests"
      changed_when: true
