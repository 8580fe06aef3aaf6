---
- name: Announce the override  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: "Tortie's override is active for the Kubespray in {{ _tortie_roles }}."
  run_once: true
  when: lookup('tortie_once', 'announcement')
  tags: always
