---
argument_specs:
  main:
    short_description: Take a node that is gone out of Calico, and free its addresses
    description:
      - Does for each host what C(calico_node) does with C(state=absent). It reaches only the first control plane host.
      - It fails while the Kubernetes Node exists, and never deletes that.
    author: [The Tortie contributors]
    version_added: 1.1.0
    options:
      calico_remove_node_name:
        type: str
        description: The node to remove. By default it is C(kube_override_hostname), or else the host's name.
      calico_remove_node_force:
        type: bool
        default: false
        description: Remove a node that seems to be in use. Its machine must be off.
      calico_remove_node_timeout:
        type: float
        default: 300
        description: Seconds for each node.
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before that write.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Remove the node of a machine that was replaced
        hosts: kube_control_plane[0]
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_remove_node
            calico_remove_node_name: w2-old
