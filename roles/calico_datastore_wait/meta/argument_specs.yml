---
argument_specs:
  main:
    short_description: Wait until Calico's datastore can be read, and explain why it can't
    description:
      - Probes every endpoint at once from a control plane host, with TLS verified.
      - It names each endpoint that is not ready and the cause, and says when an etcd endpoint looks like a stale cached fact.
    author: [The Tortie contributors]
    version_added: 1.0.0
    options:
      calico_datastore_wait_timeout:
        type: float
        default: 60
        description: Seconds to wait.
      calico_datastore_wait_require:
        type: str
        choices: [any, majority, all]
        default: any
        description: How many of the endpoints must be ready.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Wait for Calico's datastore
        hosts: all
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_datastore_wait
            calico_datastore_wait_require: majority
