---
argument_specs:
  main:
    short_description: Make a node a Calico route reflector in one write, or undo that
    description:
      - Sets the Node's cluster ID and labels in one conditional write, so that nothing another client wrote is lost.
      - It creates no peering and leaves the mesh as it is. It also removes the legacy C(calico-rr) service.
    author: [The Tortie contributors]
    version_added: 1.0.0
    options:
      calico_on_harm:
        type: str
        choices: [auto, fail, warn, ignore]
        default: auto
        version_added: 1.1.0
        description: What to do about a change that would bring a finding of severity error. C(fail) stops before any write.
      calico_route_reflector_state:
        type: str
        choices: [present, absent]
        default: present
        description: With C(absent) the cluster ID and labels are removed, unless other nodes would lose routes.
      calico_route_reflector_cluster_id:
        type: str
        description: The cluster ID, in the form of an IPv4 address. By default C(cluster_id).
      calico_route_reflector_id:
        type: str
        description: The value of the label C(calico-rr-id), which is left alone when this is empty. By default C(calico_peering_rr_id), or C(calico_rr_id).
      calico_route_reflector_node_name:
        type: str
        description: The name of the Node. By default C(kube_override_hostname), or the inventory name when that is empty.
      calico_route_reflector_labels:
        type: dict
        default: {}
        description: More labels for the same write.
      calico_route_reflector_timeout:
        type: float
        default: 300
        description: Seconds to wait for the datastore, and for the Node to register.
      calico_route_reflector_legacy_unit:
        type: path
        default: /etc/systemd/system/calico-rr.service
        description: The unit file of the legacy service.
      calico_route_reflector_legacy_environment:
        type: path
        default: /etc/calico/calico-rr.env
        description: The environment file of the legacy service.
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
    examples: |
      - name: Configure the route reflectors
        hosts: calico_rr
        become: true
        gather_facts: false
        vars:
          calico_on_harm: fail
        roles:
          - role: tortie.calico.calico_route_reflector
            calico_route_reflector_cluster_id: 1.0.0.1
