---
- name: Copy the old group name to the new one
  hosts: all
  gather_facts: false
  tags: always
  tasks:
    - name: Add a host to calico_rr
      ansible.builtin.group_by:
        key: calico_rr
      changed_when: false
      when: "'calico-rr' in group_names"
