---
- name: Report on the cluster, and change nothing
  # Kubespray's groups, by their old names too. A plain list would warn of each one that is missing.
  hosts: ~^(k8s[-_]cluster|kube[-_](control_plane|master|node)|calico[-_]rr)$
  become: true
  gather_facts: false
  strategy: linear
  roles:
    - calico_doctor
