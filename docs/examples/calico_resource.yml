---
- name: Peer every node with the route reflectors
  tortie.calico.calico_resource:
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    definition:
      apiVersion: projectcalico.org/v3
      kind: BGPPeer
      metadata:
        name: reflectors
      spec:
        nodeSelector: all()
        peerSelector: has(i-am-a-route-reflector)

- name: Change one Felix setting, and leave the others as they are
  tortie.calico.calico_resource:
    definition:
      apiVersion: projectcalico.org/v3
      kind: FelixConfiguration
      metadata:
        name: default
      spec:
        logSeverityScreen: Warning

- name: Make a peer exactly this, as calicoctl apply would
  tortie.calico.calico_resource:
    state: replaced
    definition: |
      apiVersion: projectcalico.org/v3
      kind: BGPPeer
      metadata:
        name: top-of-rack
      spec:
        peerIP: 192.0.2.254
        asNumber: 65000

- name: Remove that peer
  tortie.calico.calico_resource:
    state: absent
    kind: BGPPeer
    name: top-of-rack
