---
- name: Refuse to upgrade a cluster that is too old or too new
  tortie.calico.calico_version_check:
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    minimum: 3.27.0
    below: 3.33.0

- name: Find the version, and go on if the datastore doesn't answer in 5 seconds
  tortie.calico.calico_version_check:
    timeout: 5
  register: calico
  failed_when: calico.error_kind | default('timeout') not in ['connect', 'timeout']
