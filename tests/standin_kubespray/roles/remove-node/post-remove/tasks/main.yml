---
- name: Stock deletion of the Kubernetes Node
  ansible.builtin.debug:
    msg: reached
