---
argument_specs:
  main:
    short_description: A firewall for the nodes, from lists of ports and sources
    description:
      - Gives the play's hosts a HostEndpoint, and writes the network sets and policies that admit what the lists say.
      - All traffic within the cluster stays open, and so does all that a host sends.
      - A change that would lock out this run or the cluster is refused before the first write.
    author: [The Tortie contributors]
    version_added: 1.1.0
    examples: |
      - name: Protect the nodes
        hosts: all
        become: true
        gather_facts: false
        vars:
          calico_host_firewall_allow:
            kube_node:
              - {ports: [80, 443]}
              - {ports: 9100, sources: 10.9.0.0/16}
        roles:
          - tortie.calico.calico_host_firewall
    options:
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        description: What to do about a lockout. C(auto) and C(fail) stop before any write.
      calico_host_firewall_state:
        type: str
        choices: [present, staged, absent]
        default: present
        description: For each host. C(staged) writes staged policies, and leaves what is enforced as it is. C(absent) takes the firewall off.
      calico_host_firewall_allow:
        type: dict
        description: For each inventory group, a list of items with C(ports), C(protocol) and C(sources).
      calico_host_firewall_networks:
        type: dict
        description: Names for use in C(sources), each with a list of addresses and CIDRs.
      calico_host_firewall_ssh_sources:
        type: list
        elements: str
        default: [any]
        description: Who may reach ssh from outside the cluster.
      calico_host_firewall_ssh_port:
        type: raw
        description:
          - A host's ssh port, or a list. Those of all hosts are open on each.
          - Defaults to C(ansible_ssh_port), then C(ansible_port), then C(22).
      calico_host_firewall_api_sources:
        type: list
        elements: str
        default: [any]
        description: Who may reach the API server from outside the cluster.
      calico_host_firewall_api_port:
        type: int
        description:
          - The API server's port.
          - Defaults to C(kube_apiserver_port), then C(6443).
      calico_host_firewall_health_sources:
        type: list
        elements: str
        default: [any]
        description: Who may reach kube-proxy's health checks, as load balancers do, on its own port and in the range of NodePorts.
      calico_host_firewall_interface:
        type: str
        default: "*"
        description: The interface to protect, for each host.
      calico_host_firewall_keep_open:
        type: list
        elements: dict
        description: More flows for the guard to keep open, as C(keep_open) of C(calico_resource).
      calico_host_firewall_this_run:
        type: list
        elements: dict
        description: The C(port) and C(source) of this run's ssh, as C(ssh) of C(calico_resource), where the task can't see them.
      calico_host_firewall_timeout:
        type: float
        description: Seconds for all its reads and writes. By default 60, and a quarter of a second more for each write.
