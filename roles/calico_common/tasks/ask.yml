---
# The inventory says kdd, and a host has no CNI configuration to confirm it. The answers last for the whole run.
- name: Ask the control plane which datastore Calico uses
  calico_role_locate:
    answer: true
  delegate_to: "{{ _calico_common_peer }}"
  loop: "{{ _calico_ask }}"
  loop_control:
    loop_var: _calico_common_peer
  ignore_unreachable: true
  ignore_errors: "{{ _calico_ask_leniently | default(false) }}"
  register: _calico_common_answers
