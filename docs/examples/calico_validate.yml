---
- name: Check a policy for the release that the cluster runs
  tortie.calico.calico_validate:
    calico_version: v3.31.5
    definition:
      - kind: Tier
        metadata: {name: edge}
        spec: {order: 100}
      - kind: GlobalNetworkPolicy
        metadata: {name: edge.allow-https}
        spec:
          tier: edge
          selector: role == 'gateway'
          ingress:
            - {action: Allow, protocol: TCP, destination: {ports: [443]}}
