---
- name: Save Calico's configuration as files for git
  # Kubespray's control plane, by its old name too. A plain list would warn of the one that is missing.
  hosts: ~^kube[-_](control_plane|master)$
  become: true
  gather_facts: false
  strategy: linear
  roles:
    - calico_export
