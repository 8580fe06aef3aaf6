---
# While _calico_may_be_on_etcd is true, the credentials are not settled: follow with host_on_etcd.yml.
- name: Find this host's credentials for Calico's datastore
  calico_role_locate:
    asked: "{{ _calico_asked | default(false) }}"
  register: _calico_common_host
