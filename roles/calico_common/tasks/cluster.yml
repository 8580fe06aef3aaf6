---
- name: Find the control plane's credentials for Calico's datastore  # noqa: run-once[task]
  run_once: true
  when: not _calico_common_cluster_given
  block:
    - name: Look for credentials on the control plane
      calico_host_info:
        cni_config_dir: "{{ _calico_common_cni_dir }}"
        candidates: "{{ _calico_common_candidates }}"
      vars:
        _calico_common_on: "{{ _calico_control_plane }}"
      delegate_to: "{{ _calico_control_plane }}"
      register: _calico_common_cluster

    - name: Find out whether the cluster runs on etcd after all
      ansible.builtin.include_tasks: detect_etcd.yml
      vars:
        _calico_common_on: "{{ _calico_control_plane }}"
        _calico_common_result: _calico_common_cluster
      when:
        - _calico_common_cluster.candidate.datastore_type == 'kubernetes'
        - _calico_common_cluster.cni.datastore_type | default('') != 'kubernetes'
