---
- name: Remove a node
  hosts: "{{ node | default('this_is_unreachable') }}"
  gather_facts: false
  roles:
    - kubespray_defaults
    - {role: remove-node/post-remove, tags: post-remove}
