---
- name: Verify that only the borrowed address is left of w3
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Read the objects
      ansible.builtin.import_tasks: ../shared/read.yml

    - name: Read the addresses
      calico_ipam_info:
        connection: "{{ lab[lab_datastore].connection }}"
      register: ipam

    - name: Compare
      ansible.builtin.assert:
        that:
          - stored.BGPPeer == {}
          - stored.Node | list == ['w1', 'w2']
          - ipam.nodes | map(attribute='name') | list == ['w1', 'w2']
          - ipam.nodes[1].borrowed == 1
          - ipam.pools | map(attribute='blocks') | list == [3, 2]
