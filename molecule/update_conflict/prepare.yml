---
- name: Start the other writer
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Rewrite the Node up to 50 times a second
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - "{{ playbook_dir }}/other_writer.py"
          - "{{ lab_state }}"
          - "{{ lab_datastore }}"
          - "{{ kube_override_hostname }}"
      environment:
        PYTHONPATH: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/tests"
      async: 900
      poll: 0
      changed_when: true

    - name: Wait for its first write
      ansible.builtin.wait_for:
        path: "{{ lab_state }}/{{ lab_datastore }}.started"
