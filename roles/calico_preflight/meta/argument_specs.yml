---
argument_specs:
  main:
    short_description: Check an inventory against itself and against the running Calico cluster
    description:
      - Checks Kubespray's Calico variables, the cluster's Calico version and its IPv4 and IPv6 pools, and changes nothing.
      - It reports every problem at once, each with both values and the variable to set.
      - Where C(calico_config) or C(calico_peering) has a variable for a setting, that comes before Kubespray's.
      - It also runs before the first install and during a reset.
    author: [The Tortie contributors]
    version_added: 1.0.0
    # Kubespray's settings have no choices here, so that a bad one is reported together with the other problems.
    options:
      calico_preflight_warn_only:
        type: list
        elements: str
        choices: [version, ipv4_pool, ipv6_pool]
        default: []
        description: The checks whose failures become warnings.
      calico_preflight_fail_when_unreachable:
        type: bool
        default: false
        description: Whether a datastore that can't be read is a failure, and not a warning.
      calico_preflight_timeout:
        type: float
        default: 8
        description: Seconds to wait for a read. After one has failed, no other is tried.
      calico_preflight_skip:
        type: bool
        description: Whether to check nothing. By default C(ignore_assert_errors), or C(false).
      calico_preflight_minimum_version:
        type: str
        description: The oldest Calico that the cluster may be running. By default C(calico_min_version_required), or C(3.27.0).
      calico_preflight_network_backend:
        type: str
        description: The network backend. By default C(calico_network_backend), or C(vxlan).
      calico_preflight_typha_enabled:
        type: bool
        description: Whether Typha is wanted. By default C(typha_enabled), or C(false).
      calico_preflight_apiserver_enabled:
        type: bool
        description: Whether Calico's API server is wanted. By default C(calico_apiserver_enabled), or C(false).
      calico_preflight_peer_with_reflectors:
        type: bool
        description: Whether nodes are to peer with route reflectors. By default C(peer_with_calico_rr), or whether C(calico_rr) has hosts.
      calico_preflight_peer_with_routers:
        type: bool
        description: Whether nodes are to peer with routers. By default C(peer_with_router), or C(false).
      calico_preflight_mesh_enabled:
        type: bool
        description: Whether the mesh is wanted where there is neither kind of peering. By default C(nodeToNodeMeshEnabled), or C(true).
      calico_preflight_pool_name:
        type: str
        description: The name of the IPv4 pool. That of the IPv6 pool ends in C(-ipv6). By default C(calico_pool_name), or C(default-pool).
      calico_preflight_ipv4_stack:
        type: bool
        description: Whether to check the IPv4 pool. By default C(ipv4_stack), or C(true).
      calico_preflight_pods_subnet:
        type: str
        description: The range that a new IPv4 pool must lie in. By default C(kube_pods_subnet), or C(10.233.64.0/18).
      calico_preflight_pool_cidr:
        type: str
        description: The CIDR of the IPv4 pool. By default C(calico_pool_cidr), or C(kube_pods_subnet).
      calico_preflight_pool_blocksize:
        type: raw
        description: The block size of the IPv4 pool. By default C(calico_pool_blocksize), or C(26).
      calico_preflight_ipip_mode:
        type: str
        description: The IPIP mode of the IPv4 pool. By default C(calico_ipip_mode), or C(Never).
      calico_preflight_vxlan_mode:
        type: str
        description: The VXLAN mode of the IPv4 pool. By default C(calico_vxlan_mode), or C(Always).
      calico_preflight_ipv6_stack:
        type: bool
        description: Whether to check the IPv6 pool. By default C(ipv6_stack), C(enable_dual_stack_networks), or C(false).
      calico_preflight_pods_subnet_ipv6:
        type: str
        description: The range that a new IPv6 pool must lie in. By default C(kube_pods_subnet_ipv6), or C(fd85:ee78:d8a6:8607::1:0000/112).
      calico_preflight_pool_cidr_ipv6:
        type: str
        description: The CIDR of the IPv6 pool. By default C(calico_pool_cidr_ipv6), or C(kube_pods_subnet_ipv6).
      calico_preflight_pool_blocksize_ipv6:
        type: raw
        description: The block size of the IPv6 pool. By default C(calico_pool_blocksize_ipv6), or C(122).
      calico_preflight_ipip_mode_ipv6:
        type: str
        description: The IPIP mode of the IPv6 pool. By default C(calico_ipip_mode_ipv6), or C(Never).
      calico_preflight_vxlan_mode_ipv6:
        type: str
        description: The VXLAN mode of the IPv6 pool. By default C(calico_vxlan_mode_ipv6), or C(Always).
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Check the inventory against the cluster
        hosts: all
        become: true
        gather_facts: false
        roles:
          - role: tortie.calico.calico_preflight
            calico_preflight_warn_only: [ipv6_pool]
