---
# The host itself is not reached: its machine may be gone.
- name: Take the node out of Calico, and free its addresses
  calico_role_remove_node:
    with_names: true
    warn_only: "{{ _calico_remove_node_warn_only | default(false) }}"
    asked: "{{ _calico_asked | default(false) }}"
  delegate_to: "{{ _calico_control_plane }}"
  register: _calico_remove_node
