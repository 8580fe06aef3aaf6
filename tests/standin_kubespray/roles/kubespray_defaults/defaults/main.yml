---
kube_network_plugin: calico
kube_override_hostname: "{{ inventory_hostname }}"
peer_with_calico_rr: "{{ groups['calico_rr'] | default([]) | length > 0 }}"
bin_dir: "{{ playbook_dir }}/../bin"
