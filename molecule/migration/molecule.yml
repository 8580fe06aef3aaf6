---
# Five nodes go from the mesh to two reflectors and back, and then in stock Kubespray's order. Routes are sampled throughout.
provisioner:
  playbooks:
    create: ../shared/create_bgp.yml
  inventory:
    group_vars:
      all:
        bgp_lab: mesh
        bgp_command: [env, "PYTHONPATH=${MOLECULE_PROJECT_DIRECTORY}/tests", "{{ ansible_playbook_python }}", -m, lab.bgp.scenario]
        calico_migration_pause: 0
        calico_migration_timeout: 300
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
