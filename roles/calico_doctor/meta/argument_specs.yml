---
argument_specs:
  main:
    short_description: Report on a cluster's datastore, drift, BGP topology and sessions
    description:
      - The work of the playbook C(tortie.calico.doctor). It only reads the cluster.
      - It prints one report, and leaves its sections in C(calico_doctor_report).
    author: [The Tortie contributors]
    version_added: 1.0.0
    options:
      calico_doctor_markdown:
        type: str
        description: A file on the controller, to write the report to as Markdown with the topology's diagram.
      calico_doctor_fail_on:
        type: str
        choices: [never, error, warning]
        default: never
        description: The mildest entry of the report that fails the play.
      calico_doctor_certificate_days:
        type: int
        default: 30
        description: A certificate with fewer days left is a warning.
      calico_doctor_timeout:
        type: float
        default: 10
        description: Seconds for each probe of the datastore or of BIRD.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Fail unless Calico is healthy
        hosts: all
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_doctor
            calico_doctor_fail_on: error
