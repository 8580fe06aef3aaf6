---
- name: Find the datastore
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster
    rolespec_validate: false

- name: Note the first control plane host's settings
  ansible.builtin.set_fact:
    _calico_config_noted: "{{ _calico_config_own }}"
  when: inventory_hostname == _calico_config_first

- name: Plan the settings  # noqa: run-once[task]
  run_once: true
  # With serial, the batch that has the first control plane host does it.
  when: _calico_config_first in ansible_play_batch or _calico_config_first not in ansible_play_hosts_all
  block:
    - name: Gather the cluster's settings
      ansible.builtin.set_fact:
        _calico_config_cluster: >-
          {{ {'settings': hostvars[_calico_config_first]._calico_config_noted, 'unknown': []}
             if _calico_config_first in ansible_play_batch else _calico_config_borrowed }}

    - name: Refuse to give the cluster one host's own settings
      ansible.builtin.fail:
        msg: >-
          {{ inventory_hostname }} sets {{ _calico_config_cluster.unknown | join(', ') }}, but these settings are the whole
          cluster's, and {{ _calico_config_first }}, which decides them, does not. Add {{ _calico_config_first }} to the play
          or to --limit.
      when: _calico_config_cluster.unknown | length > 0

    - name: Fit the settings to what is stored
      calico_config_plan:
        connection: "{{ _calico_cluster_connection }}"
        definitions: "{{ _calico_config_definitions }}"
        pod_subnets: "{{ [_calico_config_cluster.settings.pods_subnet, _calico_config_cluster.settings.pods_subnet_ipv6] | select | list }}"
        new_cluster: "{{ _calico_config_new_cluster }}"
      delegate_to: "{{ _calico_control_plane }}"
      register: _calico_config_planned
