---
# A machine is replaced, its old Node stays in etcd, and a node that reboots withholds its routes.
provisioner:
  playbooks:
    create: ../shared/create_bgp.yml
  inventory:
    group_vars:
      all:
        bgp_lab: stall
        bgp_command: [env, "PYTHONPATH=${MOLECULE_PROJECT_DIRECTORY}/tests", "{{ ansible_playbook_python }}", -m, lab.bgp.scenario]
scenario:
  test_sequence: [create, converge, verify, destroy]
