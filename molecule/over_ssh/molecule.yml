---
# The main job through a real sshd on loopback, on hosts that have no Python.
provisioner:
  playbooks:
    create: create.yml
  inventory:
    group_vars:
      all:
        cluster_id: 1.0.0.1
        kube_override_hostname: rr1
        calico_network_backend: bird
        calico_vxlan_mode: Never
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
