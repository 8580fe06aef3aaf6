---
argument_specs:
  main:
    short_description: Move a live cluster between the mesh and route reflectors, one checked step at a time
    description:
      - The work of the playbooks C(tortie.calico.migrate_to_route_reflectors) and C(tortie.calico.migrate_to_mesh).
      - It checks the topology after every step before it writes anything, and waits for every node's sessions after each.
      - It needs every host of the cluster in one batch, and the linear strategy.
    author: [The Tortie contributors]
    version_added: 1.0.0
    options:
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        version_added: 1.1.0
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before any write.
      calico_migration_to:
        type: str
        choices: [route_reflectors, mesh]
        required: true
        description: Where to go.
      calico_migration_timeout:
        type: float
        default: 120
        description: Seconds to wait for the sessions after each step.
      calico_migration_pause:
        type: int
        default: 5
        description: Seconds for routes to spread once the sessions are up. The sessions are then checked again.
      calico_migration_ignore_peers:
        type: list
        elements: str
        default: []
        description: Nodes and router addresses that are known to be down. Their hosts and sessions are not checked.
      calico_migration_preview:
        type: path
        version_added: 1.1.0
        description: In check mode, a file on the controller to write the preview to.
      calico_migration_remove_labels:
        type: list
        elements: str
        default: []
        description: On the way to the mesh, labels of your own that select the reflectors, to remove with the cluster ID.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Go back to the mesh
        hosts: all
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_migration
            calico_migration_to: mesh
