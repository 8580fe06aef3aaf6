---
argument_specs:
  main:
    short_description: Move a cluster to a pool with another CIDR or block size
    description:
      - The work of the playbook C(tortie.calico.migrate_pool).
      - It restarts nothing. Run it again once the pods that it lists have been restarted.
    author: [The Tortie contributors]
    version_added: 1.1.0
    options:
      calico_pool_migration_from:
        type: str
        required: true
        description: The pool to leave. The new one gets its other settings and its labels.
      calico_pool_migration_cidr:
        type: str
        required: true
        description: The new pool's CIDR.
      calico_pool_migration_name:
        type: str
        description: The new pool's name. With a temporary pool it may be left out, to keep the old name.
      calico_pool_migration_block_size:
        type: int
        description: The new pool's block size. By default it is the old pool's.
      calico_pool_migration_temporary_cidr:
        type: str
        description: A range to go through, when the new CIDR is or overlaps the old one.
      calico_pool_migration_temporary_name:
        type: str
        description: The name of that pool. By default it is the old name with C(-temporary).
      calico_pool_migration_outside_pod_range:
        type: bool
        default: false
        description: Warn, rather than fail, when the new pool lies outside the cluster's pod range.
      calico_pool_migration_timeout:
        type: float
        default: 300
        description: Seconds for one run.
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before that write.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Show what a move to smaller blocks would do
        hosts: kube_control_plane[0]
        become: true
        gather_facts: false
        check_mode: true
        roles:
          - role: tortie.calico.calico_pool_migration
            calico_pool_migration_from: default-pool
            calico_pool_migration_cidr: 10.233.64.0/18
            calico_pool_migration_block_size: 28
            calico_pool_migration_temporary_cidr: 10.233.128.0/18
