---
- name: Find out whether the cluster runs on etcd after all
  ansible.builtin.include_tasks: detect_etcd.yml
  vars:
    _calico_common_on: "{{ inventory_hostname }}"
    _calico_common_result: _calico_common_host
  when: _calico_may_be_on_etcd
