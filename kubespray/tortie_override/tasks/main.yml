---
- name: Speak once in a run  # noqa: run-once[task]
  run_once: true
  when: hostvars['localhost']._tortie_announced is not defined
  tags: always
  block:
    - name: Announce the override
      ansible.builtin.debug:
        msg: "Tortie's override is active for the Kubespray in {{ _tortie_roles }}."

    # On localhost, which every play and batch can see.
    - name: Remember having said so
      ansible.builtin.set_fact:
        _tortie_announced: true
      delegate_to: localhost
      delegate_facts: true
