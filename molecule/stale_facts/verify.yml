---
- name: Follow the advice
  hosts: etcd
  gather_facts: false
  vars_files: [vars/from_facts.yml]
  tasks:
    - name: Flush the cache
      ansible.builtin.meta: clear_facts

    - name: Work out the address again, unless it is still cached
      ansible.builtin.set_fact:
        main_access_ip: "{{ main_access_ip | default(ip) }}"

    - name: Wait
      ansible.builtin.import_role:
        name: calico_datastore_wait

    - name: The one endpoint is ready
      ansible.builtin.assert:
        that:
          - _calico_datastore_wait_result.endpoints | map(attribute='ready') | list == [true]
