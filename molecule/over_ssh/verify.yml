---
- name: Verify the Node and the cache
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Read the Node without the code under test
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", Node, --datastore, "{{ lab_datastore }}"]
      delegate_to: localhost
      register: nodes
      changed_when: false

    - name: List the cache from inside an ssh session
      ansible.builtin.raw: test -n "$SSH_CONNECTION" && find {{ tortie_cache | quote }} -type f -printf '%f %m\n'
      register: cache
      changed_when: false

    - name: Compare
      vars:
        node: "{{ (nodes.stdout | from_json)[lab_datastore].rr1 }}"
      ansible.builtin.assert:
        that:
          - node.spec.bgp.routeReflectorClusterID == '1.0.0.1'
          - node.metadata.labels['i-am-a-route-reflector'] == 'true'
          - cache.stdout | trim is match('[0-9a-f]{64} 700$')
