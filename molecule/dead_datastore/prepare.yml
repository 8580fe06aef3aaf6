---
- name: Point the credentials at a dead datastore
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Start a silent server
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ playbook_dir }}/silent_server.py", "{{ silent_url_file }}"]
      async: 900
      poll: 0
      changed_when: true

    - name: Wait for its address
      ansible.builtin.wait_for:
        path: "{{ silent_url_file }}"
        search_regex: https

    - name: Put that address into admin.conf
      ansible.builtin.replace:
        path: "{{ kube_config_dir }}/admin.conf"
        regexp: "{{ lab.kubernetes.url | regex_escape }}"
        replace: "{{ silent_url }}"
      when: lab_datastore == 'kubernetes'
