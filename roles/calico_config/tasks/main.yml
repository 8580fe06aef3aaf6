---
# With serial, the batch that has the first control plane host does it.
- name: Write the settings once
  vars:
    _calico_config_first: "{{ _calico_control_plane_hosts[0] | default(ansible_play_batch[0]) }}"
  when: _calico_config_first in ansible_play_batch or _calico_config_first not in ansible_play_hosts_all
  block:
    - name: Write
      ansible.builtin.import_tasks: write.yml

    - name: Settle which datastore Calico uses, if that is in doubt  # noqa: run-once[task]
      ansible.builtin.include_tasks: again.yml
      run_once: true
      when: _calico_config.ask is defined
