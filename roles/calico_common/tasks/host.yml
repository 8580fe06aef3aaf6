---
- name: Find this host's credentials for Calico's datastore
  calico_host_info:
    cni_config_dir: "{{ calico_common_cni_config_dir }}"
    paths: "{{ _calico_host_paths | default([]) }}"
    candidates: "{{ [] if calico_connection else lookup('vars', '_calico_common_candidates') }}"
  vars:
    _calico_common_on: "{{ inventory_hostname }}"
  register: _calico_common_host

- name: Find out whether the cluster runs on etcd after all
  ansible.builtin.include_tasks: detect_etcd.yml
  vars:
    _calico_common_on: "{{ inventory_hostname }}"
    _calico_common_result: _calico_common_host
  when:
    - _calico_common_host.candidate.datastore_type | default('') == 'kubernetes'
    - _calico_common_host.cni.datastore_type | default('') != 'kubernetes'
