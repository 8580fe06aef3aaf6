---
# A reflector is configured while another client keeps rewriting its Node (Kubespray issue 6504).
provisioner:
  inventory:
    group_vars:
      all:
        ansible_async_dir: ${MOLECULE_EPHEMERAL_DIRECTORY}/async
        kube_override_hostname: rr1.example.org
        cluster_id: 1.0.0.1
        calico_rr_id: rack-a
        lab_objects:
          - apiVersion: projectcalico.org/v3
            kind: Node
            metadata: {name: rr1.example.org, labels: {rack: a}}
            spec: {bgp: {ipv4Address: 192.0.2.10/24, asNumber: 65010}}
