---
- name: Verify that neither writer lost anything
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Stop the other writer
      ansible.builtin.file:
        path: "{{ lab_state }}/{{ lab_datastore }}.stop"
        state: touch
        mode: "0600"

    - name: Wait for its report
      ansible.builtin.wait_for:
        path: "{{ lab_state }}/{{ lab_datastore }}.report"
        search_regex: end
        timeout: 120

    - name: Read the Node without the code under test
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", Node, --datastore, "{{ lab_datastore }}"]
      register: nodes
      changed_when: false

    - name: Compare
      vars:
        node: "{{ (nodes.stdout | from_json)[lab_datastore][kube_override_hostname] }}"
        other: "{{ lookup('file', lab_state ~ '/' ~ lab_datastore ~ '.report') | from_json }}"
      ansible.builtin.assert:
        that:
          - other.writes > 10
          - other.stored == other.writes
          - "node.spec.bgp == {'ipv4Address': '192.0.2.10/24', 'asNumber': 65010, 'routeReflectorClusterID': '1.0.0.1'}"
          - node.metadata.labels['i-am-a-route-reflector'] == 'true'
          - node.metadata.labels['calico-rr-id'] == 'rack-a'
          - node.metadata.labels.rack == 'a'
