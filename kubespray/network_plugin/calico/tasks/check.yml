---
# An import would leave the defaults of Kubespray's Calico role to the rest of the play.
- name: Run Tortie's checks  # noqa: run-once[task]
  ansible.builtin.include_role:
    name: tortie_check
  run_once: true
