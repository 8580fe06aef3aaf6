---
# What calico-node leaves in a new cluster's datastore.
- apiVersion: projectcalico.org/v3
  kind: ClusterInformation
  metadata: {name: default}
  spec: {calicoVersion: v3.31.5, clusterType: "kubespray,bgp,k8s", datastoreReady: true}
- apiVersion: projectcalico.org/v3
  kind: Node
  metadata: {name: cp1}
  spec: {bgp: {ipv4Address: 192.0.2.1/24}}
- apiVersion: projectcalico.org/v3
  kind: Node
  metadata: {name: w1}
  spec: {bgp: {ipv4Address: 192.0.2.2/24}}
- apiVersion: projectcalico.org/v3
  kind: Node
  metadata: {name: rr1}
  spec: {bgp: {ipv4Address: 192.0.2.3/24}}
- apiVersion: projectcalico.org/v3
  kind: Node
  metadata: {name: rr2}
  spec: {bgp: {ipv4Address: 192.0.2.4/24}}
