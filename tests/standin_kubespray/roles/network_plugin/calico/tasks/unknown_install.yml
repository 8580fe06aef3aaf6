---
- name: Stock wait for etcd  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: reached
  run_once: true
  when: calico_datastore == 'etcd'

- name: Stock choice of mesh  # noqa: run-once[task]
  ansible.builtin.set_fact:
    nodeToNodeMeshEnabled: "false"  # noqa: var-naming[pattern]
  run_once: true
  when: peer_with_router | default(false) or peer_with_calico_rr | default(false)

- name: Stock BGP settings
  calico_resource:
    connection: "{{ standin_connection }}"
    definition: >-
      {"apiVersion": "projectcalico.org/v3", "kind": "BGPConfiguration", "metadata": {"name": "default"},
       "spec": {"nodeToNodeMeshEnabled": {{ nodeToNodeMeshEnabled | default('true') }} }}
  when: inventory_hostname == groups['kube_control_plane'][0]

- name: Stock manifest
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.template', 'manifest.j2') | trim }}"
  changed_when: standin_notify | default(false)
  notify: Stock handler

- name: Stock CNI install
  standin_kube:
  when: inventory_hostname == groups['kube_control_plane'][0]

- name: Stock reflector peerings
  ansible.builtin.debug:
    msg: reached
  when: peer_with_calico_rr | default(false)

- name: Stock router peerings
  ansible.builtin.debug:
    msg: reached
  when: peer_with_router | default(false)
