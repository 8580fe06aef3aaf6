---
# While _calico_may_be_on_etcd is true, the credentials are not settled: follow with host_on_etcd.yml.
- name: Find this host's credentials for Calico's datastore
  calico_host_info:
    cni_config_dir: "{{ calico_common_cni_config_dir }}"
    paths: "{{ _calico_host_paths | default([]) }}"
    candidates: "{{ [] if calico_connection else lookup('vars', '_calico_common_candidates') }}"
  vars:
    _calico_common_on: "{{ inventory_hostname }}"
  register: _calico_common_host
