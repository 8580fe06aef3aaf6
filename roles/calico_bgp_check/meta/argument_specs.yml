---
argument_specs:
  main:
    short_description: Hold a rolling update until BGP is up and routing on this node
    description:
      - Waits until the host's BIRD has its sessions and withholds no routes. It changes nothing.
      - When a replaced machine's old Node is the cause, the failure names that Node and the repair.
      - It leaves what it last saw in C(calico_bgp_check_result), in the form of a result of C(calico_bgp_info).
      - It passes over hosts outside the cluster, such as those that only run etcd.
    author: [The Tortie contributors]
    version_added: 1.0.0
    options:
      calico_bgp_check_wait_for:
        type: str
        choices: [any, all, exact]
        default: any
        description: One established session in each address family, all of them, or all of them and no others.
      calico_bgp_check_timeout:
        type: float
        default: 120
        description: Seconds to wait.
      calico_bgp_check_ignore_peers:
        type: list
        elements: str
        default: []
        description: Node names and addresses whose sessions don't count.
      calico_bgp_check_max_listed:
        type: int
        version_added: 1.1.0
        description: >-
          The most sessions, and findings of each code, in C(calico_bgp_check_result). 0 lists all, which is the default
          for a batch of up to 50 hosts. For a larger one it is 10. The wait and C(summary) always take in all.
      calico_bgp_check_socket_dir:
        type: str
        description: The folder of BIRD's control sockets. By default C(/var/run/calico), then C(/var/run/bird).
      calico_bgp_check_node_name:
        type: str
        description: The host's Node. By default C(kube_override_hostname), or the inventory name.
      calico_bgp_check_network_backend:
        type: str
        description: The role does nothing unless this is C(bird). By default C(calico_network_backend), or C(vxlan).
      calico_bgp_check_kubeconfig:
        type: str
        default: auto
        description: >-
          With etcd, the kubeconfig on the control plane that serves to find stale Nodes. C(auto) is its C(admin.conf),
          unless C(calico_connection) is set. Empty for none.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Check one node after another
        hosts: all
        serial: 1
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_bgp_check
            calico_bgp_check_wait_for: all
