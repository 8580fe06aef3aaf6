---
- name: Keep the block size of a pool that exists, and check a new one against the pod subnet
  tortie.calico.calico_config_plan:
    pod_subnets: [10.233.64.0/18]
    definitions:
      - apiVersion: projectcalico.org/v3
        kind: IPPool
        metadata: {name: default-pool}
        spec: {cidr: 10.233.64.0/18, blockSize: 26}
  register: plan
