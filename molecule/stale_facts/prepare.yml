---
- name: Leave an old address in the fact cache
  hosts: etcd
  gather_facts: false
  tasks:
    - name: Cache an address where nothing listens
      ansible.builtin.set_fact:
        main_access_ip: 127.0.0.2
        cacheable: true
