---
# A cluster is exported and adopted. Then one file is edited and one is deleted, and the cluster follows.
provisioner:
  inventory:
    group_vars:
      all:
        calico_export_dest: ${MOLECULE_EPHEMERAL_DIRECTORY}/calico
        lab_arguments: [--datastore, etcd]
        lab_objects:
          - {apiVersion: projectcalico.org/v3, kind: ClusterInformation, metadata: {name: default}, spec: {calicoVersion: v3.32.1}}
          - {apiVersion: projectcalico.org/v3, kind: GlobalNetworkPolicy, metadata: {name: web}, spec: {order: 10, selector: has(web)}}
          - {apiVersion: projectcalico.org/v3, kind: GlobalNetworkPolicy, metadata: {name: old}, spec: {order: 20, selector: has(old)}}
