---
# Each host is a cluster of its own, and the role checks one cluster for a batch.
- name: Check a cluster whose datastore is dead
  hosts: datastores
  serial: 1
  gather_facts: false
  vars:
    etcd_access_addresses: "{{ silent_url }}"
  roles:
    - calico_preflight
  tasks:
    - name: The run went on, with one warning that holds the diagnosis
      ansible.builtin.assert:
        that:
          - _calico_preflight.warnings | length == 1
          - "'(timeout)' in _calico_preflight.warnings[0]"
          - silent_url in _calico_preflight.warnings[0]
