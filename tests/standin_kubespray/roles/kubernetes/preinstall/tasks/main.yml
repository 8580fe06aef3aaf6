---
- name: Reach the checks
  ansible.builtin.include_role:
    name: network_plugin/calico
    tasks_from: check
  when: kube_network_plugin == 'calico'
