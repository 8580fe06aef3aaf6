---
# Kubespray's install.yml runs whole, but for the reflectors' peerings.
- name: Say why Kubespray's calls of calicoctl stay  # noqa: run-once[task]
  calico_report:
    warnings:
      - >-
        Kubespray's own tasks write Calico's settings, pools and router peerings in this run, with calicoctl. Tortie does
        not know all of this Kubespray's install.yml: {{ _tortie_install.unknown }}. A newer Tortie may.
  delegate_to: "{{ _calico_control_plane }}"
  run_once: true
  when: _tortie_install.unknown is defined

- name: Find the datastore
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
    rolespec_validate: false

# Included, because the skipped tasks of an import would overwrite what was just found.
- name: Wait for etcd, ahead of Kubespray's wait
  ansible.builtin.include_role:
    name: calico_datastore_wait
    rolespec_validate: false
  when: _calico_cluster_datastore == 'etcd'

- name: Decide what Kubespray will write for the mesh
  ansible.builtin.import_tasks: mesh.yml

- name: Run Kubespray's Calico role
  ansible.builtin.import_role:
    name: tortie_stock

# Here, because the reflector play has only the reflectors, and scale.yml has no such play.
- name: Write what Kubespray's role left out
  vars:
    _calico_peering_write_routers: false
    _calico_peering_lenient: true
    calico_peering_wait_timeout: "{{ _tortie_node_wait }}"
  block:
    - name: Write the group labels and the reflector peerings
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: peerings
        rolespec_validate: false
      when: _tortie_peer_with_reflectors | bool or calico_peering_prune | default(false) | bool

    - name: Prune, where no reflector play will
      ansible.builtin.import_role:
        name: calico_peering
        tasks_from: prune
        rolespec_validate: false
      when: calico_peering_prune | default(false) | bool and not _tortie_has_reflectors | bool
