---
# What every scenario starts from. A scenario's molecule.yml is merged over it.
prerun: false
driver:
  name: default
  options:
    managed: false
    ansible_connection_options:
      ansible_connection: local
# The hosts come from molecule/shared/create.yml, or from the scenario.
platforms: []
provisioner:
  name: ansible
  playbooks:
    create: ../shared/create.yml
    destroy: ../shared/destroy.yml
  env:
    ANSIBLE_ACTION_PLUGINS: ${MOLECULE_PROJECT_DIRECTORY}/plugins/action
    ANSIBLE_LIBRARY: ${MOLECULE_PROJECT_DIRECTORY}/library
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
    ANSIBLE_PIPELINING: "true"
    ANSIBLE_TRANSPORT: local
    TORTIE_CACHE: ${MOLECULE_EPHEMERAL_DIRECTORY}/cache
  inventory:
    group_vars:
      all:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        lab_command: ${MOLECULE_PROJECT_DIRECTORY}/scripts/lab
        lab_state: ${MOLECULE_EPHEMERAL_DIRECTORY}/lab
        lab: "{{ lookup('file', lab_state ~ '/lab.json') | from_json }}"
scenario:
  # "scripts/lab up" replaces a lab that an interrupted run has left, so nothing is destroyed first.
  test_sequence: [create, prepare, converge, idempotence, verify, destroy]
