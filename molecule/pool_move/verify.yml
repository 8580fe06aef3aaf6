---
- name: Finish the move
  hosts: datastores
  serial: 1
  gather_facts: false
  vars:
    calico_connection: "{{ lab[lab_datastore].connection }}"
  tasks:
    - name: Ask who is left
      calico_role_pool_migration:
      register: waiting

    - name: Free those addresses, as restarting their holders would
      calico_ipam_release:
        connection: "{{ calico_connection }}"
        addresses: "{{ waiting.remaining | map(attribute='address') | list }}"
        force: true

    - name: Run the move again
      ansible.builtin.import_role:
        name: calico_pool_migration

    - name: Read the pools without the code under test
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", IPPool, --datastore, "{{ lab_datastore }}"]
      register: listing
      changed_when: false

    - name: Compare
      vars:
        pools: "{{ (listing.stdout | from_json)[lab_datastore] }}"
      ansible.builtin.assert:
        that:
          - not waiting.complete and waiting.remaining | length == 6
          - "waiting.inventory_changes == {'calico_pool_name': 'upper-pool', 'calico_pool_cidr': '10.233.96.0/19'}"
          - pools | list == ['default-pool-ipv6', 'upper-pool']
          - pools['upper-pool'].spec.blockSize == 26 and pools['upper-pool'].spec.vxlanMode == 'Always'
