---
# The controller's clock counts, because hosts wait their turn for a fork.
- name: Start the clock  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _calico_bgp_check_started: "{{ _calico_bgp_check_since | default(now().timestamp()) }}"
    _calico_chosen: "{{ _calico_bgp_check_reader | default('') }}"
  run_once: true
