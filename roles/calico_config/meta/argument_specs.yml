---
argument_specs:
  main:
    short_description: Write Calico's Felix settings, IP pools and BGP settings
    description:
      - Writes the default FelixConfiguration and BGPConfiguration and the IP pools, as Kubespray's variables describe them.
      - They are checked together and written once, from a control plane host and with the first one's variables.
      - The node-to-node mesh stays as it is stored, and is on in a new cluster. The role C(calico_peering) changes it.
    author: [The Tortie contributors]
    version_added: 1.0.0
    examples: |
      - name: Configure Calico
        hosts: kube_control_plane
        become: true
        gather_facts: false
        vars:
          calico_on_harm: fail
          calico_advertise_cluster_ips: true
        roles:
          - tortie.calico.calico_config
    options:
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        version_added: 1.1.0
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before any write.
      calico_config_ipv4_stack:
        type: bool
        description:
          - Whether the cluster has an IPv4 pool.
          - Defaults to C(ipv4_stack), then C(true).
      calico_config_ipv6_stack:
        type: bool
        description:
          - Whether the cluster has an IPv6 pool.
          - Defaults to C(ipv6_stack), then C(enable_dual_stack_networks), then C(false).
      calico_config_pool_name:
        type: str
        description:
          - The IPv4 pool's name. The IPv6 pool adds C(-ipv6).
          - Defaults to C(calico_pool_name), then C(default-pool).
      calico_config_pods_subnet:
        type: str
        description:
          - A new IPv4 pool must lie inside this.
          - Defaults to C(kube_pods_subnet), then C(10.233.64.0/18).
      calico_config_pool_cidr:
        type: str
        description:
          - The IPv4 pool. Empty means the whole pod subnet.
          - Defaults to C(calico_pool_cidr).
      calico_config_pool_blocksize:
        type: int
        description:
          - The block size of a new IPv4 pool.
          - Defaults to C(calico_pool_blocksize), then C(26).
      calico_config_ipip_mode:
        type: str
        description:
          - The IPv4 pool's C(ipipMode). Also decides Felix's C(ipipEnabled).
          - Defaults to C(calico_ipip_mode), then C(Never).
      calico_config_vxlan_mode:
        type: str
        description:
          - The IPv4 pool's C(vxlanMode). Also decides Felix's C(vxlanEnabled).
          - Defaults to C(calico_vxlan_mode), then C(Always).
      calico_config_nat_outgoing:
        type: bool
        description:
          - The IPv4 pool's C(natOutgoing).
          - Defaults to C(nat_outgoing), then C(true).
      calico_config_pods_subnet_ipv6:
        type: str
        description:
          - A new IPv6 pool must lie inside this.
          - Defaults to C(kube_pods_subnet_ipv6), then C(fd85:ee78:d8a6:8607::1:0/112).
      calico_config_pool_cidr_ipv6:
        type: str
        description:
          - The IPv6 pool. Empty means the whole pod subnet.
          - Defaults to C(calico_pool_cidr_ipv6).
      calico_config_pool_blocksize_ipv6:
        type: int
        description:
          - The block size of a new IPv6 pool.
          - Defaults to C(calico_pool_blocksize_ipv6), then C(122).
      calico_config_ipip_mode_ipv6:
        type: str
        description:
          - The IPv6 pool's C(ipipMode).
          - Defaults to C(calico_ipip_mode_ipv6), then C(Never).
      calico_config_vxlan_mode_ipv6:
        type: str
        description:
          - The IPv6 pool's C(vxlanMode).
          - Defaults to C(calico_vxlan_mode_ipv6), then C(Always).
      calico_config_nat_outgoing_ipv6:
        type: bool
        description:
          - The IPv6 pool's C(natOutgoing).
          - Defaults to C(nat_outgoing_ipv6), then C(false).
      calico_config_felix_reporting_interval:
        type: str
        description:
          - Felix's C(reportingInterval).
          - Defaults to C(calico_felix_reporting_interval), then C(0s).
      calico_config_felix_log_severity:
        type: str
        description:
          - Felix's C(logSeverityScreen).
          - Defaults to C(calico_felix_log_severity_screen), then C(Info).
      calico_config_felix_floating_ips:
        type: str
        description:
          - Felix's C(floatingIPs).
          - Defaults to C(calico_felix_floating_ips), then C(Disabled).
      calico_config_feature_detect_override:
        type: str
        description:
          - Felix's C(featureDetectOverride).
          - Defaults to C(calico_feature_detect_override).
      calico_config_bpf_enabled:
        type: bool
        description:
          - Felix's C(bpfEnabled).
          - Defaults to C(calico_bpf_enabled), then C(false).
      calico_config_bpf_log_level:
        type: str
        description:
          - Felix's C(bpfLogLevel).
          - Defaults to C(calico_bpf_log_level).
      calico_config_bpf_service_mode:
        type: str
        description:
          - Felix's C(bpfExternalServiceMode).
          - Defaults to C(calico_bpf_service_mode), then C(Tunnel).
      calico_config_wireguard_enabled:
        type: bool
        description:
          - Felix's C(wireguardEnabled).
          - Defaults to C(calico_wireguard_enabled), then C(false).
      calico_config_as_number:
        type: raw
        description:
          - The cluster's AS number.
          - Defaults to C(global_as_num), then C(64512).
      calico_config_no_as_number:
        type: bool
        description:
          - Whether the cluster has no AS number of its own.
          - Defaults to C(calico_no_global_as_num), then C(false).
      calico_config_bgp_listen_port:
        type: int
        description:
          - The port that BGP listens on.
          - Defaults to C(calico_bgp_listen_port), then C(179).
      calico_config_advertise_cluster_ips:
        type: bool
        description:
          - Whether to advertise the service subnets.
          - Defaults to C(calico_advertise_cluster_ips), then C(false).
      calico_config_service_subnet:
        type: str
        description:
          - The IPv4 service subnet.
          - Defaults to C(kube_service_addresses), then C(10.233.0.0/18).
      calico_config_service_subnet_ipv6:
        type: str
        description:
          - The IPv6 service subnet.
          - Defaults to C(kube_service_addresses_ipv6), then C(fd85:ee78:d8a6:8607::1000/116).
      calico_config_service_external_ips:
        type: list
        elements: str
        description:
          - CIDRs of external IPs to advertise.
          - Defaults to C(calico_advertise_service_external_ips), then C([]).
      calico_config_service_loadbalancer_ips:
        type: list
        elements: str
        description:
          - CIDRs of load balancer IPs to advertise.
          - Defaults to C(calico_advertise_service_loadbalancer_ips), then C([]).
      calico_config_pools:
        type: list
        elements: dict
        version_added: 1.1.0
        description:
          - The pools, each with C(name) and any IPPool field, in place of the default pools.
          - C([]) leaves the pools alone, and is an error where there is none.
      calico_config_felix:
        type: dict
        version_added: 1.1.0
        description: Any FelixConfiguration field, over what the role would write. C(null) removes one.
      calico_config_bgp:
        type: dict
        version_added: 1.1.0
        description: Any BGPConfiguration field, over what the role would write. C(null) removes one.
      calico_config_remove_unwanted:
        type: bool
        default: true
        description: Whether to remove a stored C(asNumber), C(serviceClusterIPs) or C(serviceLoadBalancerIPs) that the
          inventory does not ask for.
      calico_config_timeout:
        type: float
        version_added: 1.1.0
        description: Seconds for all its reads and writes. By default 60, and a quarter of a second more for each write.
