---
- name: Try the controller
  ansible.builtin.include_tasks:
    file: try.yml
    apply:
      become: false
      vars:
        ansible_become: false
