---
- name: Reach the plugin
  ansible.builtin.include_role:
    name: network_plugin/{{ kube_network_plugin }}
    apply:
      tags: ["{{ kube_network_plugin }}", network]
  tags: [calico, flannel]
