---
# What Kubespray's calls of calicoctl may do, for our steps to do all of it in their place. A field is followed by
# its value where Kubespray has a constant. The variables that our roles read are known too.
_tortie_known:
  steps:
    settings: [FelixConfiguration, IPPool, BGPConfiguration]
    peerings: [BGPPeer]
  actions: [assert, command, set_fact, shell]
  # One more would be an object that our roles don't write.
  calls: {FelixConfiguration: 1, IPPool: 2, BGPConfiguration: 1, BGPPeer: 5, Node: 1}
  commands: [apply -f -, patch node --patch, label node calico-group-id= --overwrite]
  variables: [
    bin_dir, group_names, groups, inventory_hostname, retry_stagger,
    item, item.as, item.filters, item.name, item.numallowedlocalasnumbers, item.router_id, item.sourceaddress,
  ]
  every_kind: [apiVersion=projectcalico.org/v3, metadata, name, spec]
  fields:
    FelixConfiguration: [
      name=default, bpfEnabled, bpfExternalServiceMode, bpfLogLevel, featureDetectOverride, floatingIPs, ipipEnabled,
      logSeverityScreen, reportingInterval, vxlanEnabled, wireguardEnabled,
    ]
    IPPool: [blockSize, cidr, ipipMode, natOutgoing, vxlanMode]
    BGPConfiguration: [
      name=default, asNumber, cidr, listenPort, logSeverityScreen=Info, nodeToNodeMeshEnabled, serviceClusterIPs,
      serviceExternalIPs, serviceLoadBalancerIPs,
    ]
    BGPPeer: [
      name=peer-to-rrs, name=rr-mesh, asNumber, filters, node, nodeSelector, numAllowedLocalASNumbers, peerIP, peerSelector,
      sourceAddress, "nodeSelector=!has(i-am-a-route-reflector)", nodeSelector=has(i-am-a-route-reflector),
      peerSelector=has(i-am-a-route-reflector),
    ]
    Node: [asNumber, bgp, nodeName, orchRefs, orchestrator=k8s]
    # The patch of a Node and the lists of ranges name no kind.
    "": [asNumber, bgp, cidr=item, nodeName, orchRefs, orchestrator=k8s]

_tortie_install: "{{ query('tortie_install', _tortie_roles ~ '/network_plugin/calico', _tortie_known)[0] }}"
# Static imports evaluate this, so only an extra variable can ask for the stock install.
_tortie_replaces_install: "{{ 'role' in _tortie_install and not tortie_stock_install | default(false) | bool }}"
