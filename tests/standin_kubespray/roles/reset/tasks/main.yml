---
- name: Reach the plugin's reset
  ansible.builtin.include_role:
    name: network_plugin/{{ kube_network_plugin }}
    tasks_from: reset
