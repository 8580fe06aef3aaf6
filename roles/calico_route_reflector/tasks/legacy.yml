---
# Calico once ran reflectors as a service of their own, which holds the BGP port that calico-node now needs.
- name: Stop and disable the legacy service
  ansible.builtin.systemd:
    name: "{{ _calico_route_reflector.legacy_unit | basename }}"
    state: stopped
    enabled: false
  when: _calico_route_reflector.legacy_unit is defined

- name: Delete the legacy service's files
  ansible.builtin.file:
    path: "{{ _calico_route_reflector[_calico_route_reflector_file] }}"
    state: absent
  loop: [legacy_unit, legacy_environment]
  loop_control:
    loop_var: _calico_route_reflector_file
  when: _calico_route_reflector_file in _calico_route_reflector

- name: Make systemd forget the legacy service
  ansible.builtin.systemd:
    daemon_reload: true
  when: _calico_route_reflector.legacy_unit is defined
