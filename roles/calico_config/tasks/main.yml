---
- name: Plan
  ansible.builtin.import_tasks: plan.yml

- name: Write the settings  # noqa: run-once[task]
  run_once: true
  when: _calico_config_first in ansible_play_batch or _calico_config_first not in ansible_play_hosts_all
  block:
    - name: Write the Felix settings, the pools and the BGP settings
      calico_resource:
        connection: "{{ _calico_cluster_connection }}"
        definition: "{{ _calico_config_planned.definitions }}"
      delegate_to: "{{ _calico_control_plane }}"
      when: not _calico_config_new_cluster

    - name: Show what would be written once the cluster exists
      ansible.builtin.debug:
        msg: "{{ _calico_config_planned.definitions }}"
      changed_when: true
      when: _calico_config_new_cluster
