---
- name: Read the cluster's pools
  tortie.calico.calico_resource_info:
    kind: IPPool
  register: pools

- name: Fail if the wanted pool doesn't fit them
  tortie.calico.calico_pool_check:
    pools:
      - name: default-pool
        ip_version: 4
        cidr: 10.233.64.0/18
        block_size: 26
    stored: "{{ pools.resources }}"
  register: drift
  failed_when: drift.problems | length > 0
