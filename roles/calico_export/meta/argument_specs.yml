---
argument_specs:
  main:
    short_description: Save Calico's configuration as files for git
    description:
      - The work of the playbook C(tortie.calico.export). It only reads the cluster.
      - It removes the exported file of an object that is gone, and touches no other file.
    author: [The Tortie contributors]
    version_added: 1.1.0
    options:
      calico_export_dest:
        type: str
        default: calico
        description: The folder on the controller. A relative path starts where Ansible is run.
      calico_export_selector:
        type: str
        description: Only the objects whose labels match this selector, in Calico's syntax.
      calico_export_timeout:
        type: float
        default: 300
        description: Seconds for reading the cluster.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Save what has no owner yet
        hosts: kube_control_plane[0]
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_export
            calico_export_dest: "{{ playbook_dir }}/calico"
            calico_export_selector: "!has(tortie.calico/owner)"
