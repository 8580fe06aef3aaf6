---
# Leaves the first control plane host that can run a module in _calico_chosen, which is empty if none can, and the
# results of those that could not in _calico_passed_over.
- name: Choose a control plane host that answers  # noqa: run-once[task]
  run_once: true
  block:
    - name: Forget the last choice
      ansible.builtin.set_fact:
        _calico_chosen: ""
        _calico_passed_over: {}

    - name: Try the first
      ansible.builtin.include_tasks: try.yml
      when: _calico_common_untried | length > 0
