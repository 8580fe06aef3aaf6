---
# As in Kubespray, a run without the first control plane host, such as scale.yml, leaves these alone.
- name: Write the settings and the pools
  ansible.builtin.import_role:
    name: calico_config
    rolespec_validate: false
  vars:
    _calico_config_crds_are_new: true
  when: _calico_control_plane_hosts[0] in ansible_play_batch
