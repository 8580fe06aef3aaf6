---
# Calico once ran reflectors as a service of their own, which holds the BGP port that calico-node now needs.
- name: Stop and disable the legacy service
  ansible.builtin.systemd:
    name: "{{ calico_route_reflector_legacy_unit | basename }}"
    state: stopped
    enabled: false
  when: calico_route_reflector_legacy_unit in _calico_common_host.existing

- name: Delete the legacy service's files
  ansible.builtin.file:
    path: "{{ _calico_route_reflector_file }}"
    state: absent
  loop: "{{ _calico_common_host.existing }}"
  loop_control:
    loop_var: _calico_route_reflector_file

- name: Make systemd forget the legacy service
  ansible.builtin.systemd:
    daemon_reload: true
  when: calico_route_reflector_legacy_unit in _calico_common_host.existing
