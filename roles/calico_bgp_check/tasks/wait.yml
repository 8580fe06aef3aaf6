---
- name: Start the clock
  ansible.builtin.import_tasks: clock.yml

- name: Wait in rounds
  ansible.builtin.import_tasks: round.yml
