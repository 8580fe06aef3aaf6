---
- name: Stage the firewall
  hosts: kube_control_plane:kube_node
  gather_facts: false
  roles:
    - role: calico_host_firewall
      calico_host_firewall_state: staged
