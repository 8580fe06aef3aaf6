---
- name: Wait for etcd
  ansible.builtin.import_role:
    name: calico_datastore_wait
    rolespec_validate: false
  when: calico_datastore == 'etcd'
