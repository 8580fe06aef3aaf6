---
- name: Start the clock, if that was skipped
  ansible.builtin.import_tasks: clock.yml
  when: _calico_answer.outcome is not defined

- name: Wait another round
  ansible.builtin.import_tasks: round.yml
