---
- name: Stop where no other host would do better
  ansible.builtin.fail:
    msg: "{{ _calico_answer.msg | default('A task failed.') }}"
  when: _calico_common_outcome == 'refused' or _calico_common_outcome == 'silent' and not _calico_chosen

- name: Ask the other control plane hosts
  ansible.builtin.include_tasks: ask.yml
  vars:
    _calico_ask: "{{ _calico_answer.ask | reject('in', _calico_passed_over) | list }}"
    _calico_ask_leniently: true
  when: _calico_common_outcome == 'ask'

- name: Note what became of the attempt
  ansible.builtin.set_fact:
    _calico_passed_over: "{{ _calico_passed_over | combine({_calico_chosen: _calico_answer} if _calico_common_outcome == 'silent' else {}) }}"
    _calico_common_asked: "{{ _calico_common_asked or _calico_common_outcome == 'ask' }}"

- name: Choose the next host
  ansible.builtin.set_fact:
    _calico_chosen: "{{ _calico_answer.instead | default(_calico_common_untried[0]) | default('') }}"
  when: _calico_common_outcome != 'ask'

- name: Try again
  ansible.builtin.include_tasks: "{{ 'try.yml' if _calico_chosen else 'try_on_controller.yml' }}"
