---
- name: Wait for etcd at its old address
  hosts: etcd
  gather_facts: false
  vars_files: [vars/from_facts.yml]
  tasks:
    - name: Expect a failure
      block:
        - name: Wait
          ansible.builtin.import_role:
            name: calico_datastore_wait
          vars:
            calico_datastore_wait_timeout: 2
      rescue:
        - name: Keep the failure
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result }}"

    - name: The failure names the endpoint, the cause and the cure
      ansible.builtin.assert:
        that:
          - failure.error_kind == 'connect'
          - etcd_access_addresses in failure.msg
          - "'refused' in failure.msg | lower"
          - "'127.0.0.2 is no address that the inventory gives for an etcd host' in failure.msg"
          - "'--flush-cache' in failure.msg"
