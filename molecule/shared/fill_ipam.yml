---
- name: Store the cluster of tests/lab/ipam_sample.py
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Store its pools, blocks, Nodes and pods
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, lab.ipam_sample, "{{ lab_state }}"]
      environment:
        PYTHONPATH: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests"
      changed_when: true
