---
- name: Verify the strict mode, and that a live datastore is really checked
  hosts: datastores
  serial: 1
  gather_facts: false
  tasks:
    - name: Expect the dead datastore to fail a strict check
      block:
        - name: Check strictly
          ansible.builtin.import_role:
            name: calico_preflight
          vars:
            etcd_access_addresses: "{{ silent_url }}"
            calico_preflight_fail_when_unreachable: true
      rescue:
        - name: Keep the failure
          ansible.builtin.set_fact:
            dead: "{{ ansible_failed_result }}"

    - name: Expect the live datastore to show a Calico that is too old
      block:
        - name: Check the live datastore
          ansible.builtin.import_role:
            name: calico_preflight
          vars:
            calico_connection: "{{ lab[lab_datastore].connection }}"
            calico_preflight_timeout: 60
      rescue:
        - name: Keep the failure
          ansible.builtin.set_fact:
            live: "{{ ansible_failed_result }}"

    - name: Each failure names its cause
      ansible.builtin.assert:
        that:
          - dead.error_kind == 'timeout'
          - silent_url in dead.msg
          - live.error_kind == 'version'
          - "'3.20.0' in live.msg and '3.27.0' in live.msg"
