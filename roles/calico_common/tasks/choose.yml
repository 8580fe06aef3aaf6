---
# Runs _calico_job of calico_role_survey on the first host that can run a module, and at last on the controller.
# Leaves its result in _calico_answer, the host in _calico_chosen, and the others' results in _calico_passed_over.
- name: Run on the first host that answers  # noqa: run-once[task]
  run_once: true
  block:
    - name: Choose a control plane host
      ansible.builtin.set_fact:
        _calico_chosen: "{{ _calico_choose_first | default('') or _calico_common_readers[0] }}"
        _calico_passed_over: {}
        _calico_common_asked: false

    - name: Try it
      ansible.builtin.import_tasks: try.yml
