---
# Starts the datastores. For each, it adds a host to the group "datastores", with credentials where Kubespray puts them.
# A scenario may set lab_arguments (more for "scripts/lab up") and lab_objects (what to store) in group_vars.all.
- name: Start the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the datastores
      ansible.builtin.command:
        argv: "{{ [lab_command, 'up', lab_state] + lab_arguments | default([]) }}"
      changed_when: true

    - name: Store the scenario's objects
      ansible.builtin.command:
        argv: ["{{ lab_command }}", put, "{{ lab_state }}", "-"]
        stdin: "{{ lab_objects | to_json }}"
      when: lab_objects is defined
      changed_when: true

    - name: Lay out the hosts
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - "{{ playbook_dir }}/lay_out_hosts.py"
          - "{{ lab_state }}"
          - "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/inventory/datastores.json"
      environment:
        PYTHONPATH: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests"
      changed_when: true
