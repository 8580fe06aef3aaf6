---
# The inventory says kdd, and the CNI configuration of _calico_common_on doesn't confirm it. Kubespray's default was once
# etcd, and it leaves such a cluster there. A host that is being added has no configuration yet, so the others are asked.
- name: Read the CNI configuration of the other control plane hosts
  calico_host_info:
    cni_config_dir: "{{ hostvars[_calico_common_peer].calico_common_cni_config_dir | default(calico_common_cni_config_dir) }}"
  delegate_to: "{{ _calico_common_peer }}"
  loop: "{{ [] if lookup('vars', _calico_common_result).cni else _calico_control_plane_hosts | reject('eq', _calico_common_on) | list }}"
  loop_control:
    loop_var: _calico_common_peer
  ignore_unreachable: true
  ignore_errors: "{{ _calico_stand_in is defined }}"
  register: _calico_common_peers

- name: Use etcd
  vars:
    _calico_common_on_etcd: >-
      {{ ([lookup('vars', _calico_common_result)] + _calico_common_peers.results | default([]))
         | selectattr('cni.datastore_type', 'defined') | selectattr('cni.datastore_type', 'eq', 'etcdv3') | list }}
  when: _calico_common_on_etcd | length > 0
  block:
    - name: Warn that the inventory names the wrong datastore
      calico_report:
        warnings:
          - >-
            calico_datastore is kdd, but {{ _calico_common_on_etcd[0].cni.file }} on
            {{ _calico_common_on_etcd[0]._calico_common_peer | default(_calico_common_on) }} shows that Calico runs on etcd.
            Using etcd. Set "calico_datastore: etcd" in the inventory.
      delegate_to: "{{ _calico_common_on }}"

    - name: Look for etcd's certificates
      calico_host_info:
        cni_config_dir: "{{ _calico_common_cni_dir }}"
        paths: "{{ _calico_host_paths | default([]) }}"
        candidates: "{{ _calico_common_etcd_candidates }}"
      delegate_to: "{{ _calico_common_on }}"
      register: _calico_common_etcd

    - name: Keep the paths of etcd's certificates
      ansible.builtin.set_fact:
        "{{ _calico_common_result }}": "{{ _calico_common_etcd }}"  # noqa: var-naming[no-jinja]
