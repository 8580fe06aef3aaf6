---
- name: Remove
  ansible.builtin.import_tasks: remove.yml

- name: Settle which datastore Calico uses, if that is in doubt
  ansible.builtin.include_tasks: again.yml
  when: _calico_remove_node.ask is defined
