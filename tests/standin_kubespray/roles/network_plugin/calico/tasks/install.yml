---
- name: Stock certificates
  ansible.builtin.debug:
    msg: reached

- name: Stock wait for etcd  # noqa: run-once[task]
  ansible.builtin.uri:
    url: "{{ etcd_access_addresses }}/health"
  run_once: true
  when: calico_datastore == 'etcd'

- name: Stock look at the pools
  ansible.builtin.command: "{{ bin_dir }}/calicoctl.sh get ippool"
  register: standin_pools
  changed_when: false

- name: Stock check of the pools
  ansible.builtin.assert:
    that: standin_pools.stdout

- name: Stock CRDs
  ansible.builtin.debug:
    msg: reached

- name: Stock settings on one host
  when: inventory_hostname == groups['kube_control_plane'][0]
  block:
    - name: Stock Felix settings
      ansible.builtin.command:
        cmd: "{{ bin_dir }}/calicoctl.sh apply -f -"
        stdin: '{"kind": "FelixConfiguration", "spec": {"wireguardEnabled": {{ calico_wireguard_enabled }} }}'
      changed_when: true

- name: Stock pool
  ansible.builtin.command:
    cmd: "{{ bin_dir }}/calicoctl.sh apply -f -"
    stdin: '{"kind": "IPPool", "metadata": {"name": "{{ calico_pool_name }}"}}'
  changed_when: true

- name: Stock choice of mesh  # noqa: run-once[task]
  ansible.builtin.set_fact:
    nodeToNodeMeshEnabled: "false"  # noqa: var-naming[pattern]
  run_once: true
  when: peer_with_router | default(false) or peer_with_calico_rr | default(false)

- name: Stock fact for the manifest
  ansible.builtin.set_fact:
    standin_port: "{{ calico_bgp_listen_port | default(179) }}"

- name: Stock BGP settings
  ansible.builtin.command:
    cmd: "{{ bin_dir }}/calicoctl.sh apply -f -"
    stdin: '{"kind": "BGPConfiguration", "spec": {"nodeToNodeMeshEnabled": {{ nodeToNodeMeshEnabled | default(1) }} }}'
  changed_when: true

- name: Stock manifest
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.template', 'manifest.j2') | trim }}, port {{ standin_port }}"
  changed_when: standin_notify | default(false)
  notify: Stock handler

- name: Stock CNI install
  standin_kube:
  when: inventory_hostname == groups['kube_control_plane'][0]

- name: Reach the stock reflector peerings
  ansible.builtin.include_tasks: peer_with_calico_rr.yml
  when: peer_with_calico_rr | default(false)
