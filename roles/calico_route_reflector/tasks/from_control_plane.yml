---
# A worker gets its kubeconfig only once calico-node has started on it, and may never list the other Nodes.
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster

- name: Keep the groups connected while only some have their reflectors
  calico_role_reflector:
    step: bridge
    asked: true
  delegate_to: "{{ _calico_control_plane }}"
  when: _calico_route_reflector.some_groups | default(false)

- name: Write with the control plane's credentials
  calico_role_reflector:
    step: control_plane
    asked: true
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_route_reflector_result

- name: Say which reflectors changed
  ansible.builtin.debug:
    msg: "{{ _calico_route_reflector_result.summary }}"
  when: _calico_route_reflector_result.summary is defined
