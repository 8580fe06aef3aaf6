---
argument_specs:
  main:
    short_description: Write Calico's BGP peerings, then set the node-to-node mesh
    description:
      - Writes group labels, node AS numbers and the BGPPeers for route reflectors and routers, from a control plane host.
      - The mesh goes off only once every peering of the whole inventory is stored and every reflector is configured.
    author: [The Tortie contributors]
    version_added: 1.0.0
    examples: |
      - name: Peer every node with a router
        hosts: all
        become: true
        gather_facts: false
        vars:
          calico_on_harm: fail
          peer_with_router: true
          peers:
            - {router_id: 192.0.2.1, as: 65001, scope: global}
        roles:
          - tortie.calico.calico_peering
    options: &options
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        version_added: 1.1.0
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before any write.
      calico_peering_group_id:
        type: str
        description: The host's reflector group. Defaults to C(calico_group_id).
      calico_peering_rr_id:
        type: str
        description: The ID by which a reflector's group selects it. Defaults to the reflector role's, then C(calico_rr_id).
      calico_peering_with_routers:
        type: bool
        description: Whether the host peers with routers. Defaults to C(peer_with_router), then C(false).
      calico_peering_local_as:
        type: raw
        description: The host's own AS number, with routers. Defaults to C(local_as), which counts only without reflectors.
      calico_peering_peers:
        type: list
        elements: dict
        description:
          - The host's routers, each with C(router_id) and C(as), and optionally C(name), C(scope), C(sourceaddress),
            C(filters), C(numallowedlocalasnumbers), C(password) with a C(secretKeyRef), and C(spec) with any BGPPeer field.
          - With a C(nodeSelector) in C(spec), one BGPPeer serves all the nodes that it selects.
          - Defaults to C(peers).
      calico_peering_with_reflectors:
        type: bool
        description: Whether nodes peer with reflectors. Defaults to C(peer_with_calico_rr), then to whether there are any.
      calico_peering_catch_all:
        type: raw
        default: auto
        description:
          - Whether every node peers with every reflector, through the BGPPeer C(peer-to-rrs).
          - With C(auto), it does if the first control plane host lacks either ID, or if a node is in no reflector's group.
      calico_peering_mesh:
        type: raw
        default: auto
        description:
          - Whether the node-to-node mesh should be on.
          - With C(auto), it is off with reflectors or routers, and otherwise follows C(nodeToNodeMeshEnabled), then C(true).
      calico_peering_hosts:
        type: list
        elements: str
        description:
          - The hosts whose labels, AS numbers and own peers are written. Defaults to the hosts of the batch,
            and to all from the controller.
          - With a reflector among them, every other Node that has no group label gets its own too.
      calico_peering_prune:
        type: bool
        default: false
        description: Whether to remove the BGPPeers and AS numbers that are marked as this role's and that the inventory dropped.
      calico_peering_wait_timeout:
        type: float
        default: 0
        description: The seconds to wait for Nodes to register. With 0, a missing Node fails at once.
      calico_peering_timeout:
        type: float
        version_added: 1.1.0
        description: Seconds for all its reads and writes. By default 60, and a quarter of a second more for each write.
  plan:
    short_description: Set the fact calico_peering_plan, and write nothing
    options: *options
  peerings:
    short_description: Write the peerings, and leave the mesh as it is
    options: *options
  mesh:
    short_description: Set the node-to-node mesh, if the cluster is ready for it
    options: *options
  prune:
    short_description: Remove the peers that the inventory no longer asks for
    options: *options
