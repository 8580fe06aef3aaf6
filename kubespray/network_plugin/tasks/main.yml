---
# This folder hides Kubespray's role of the same name. That one asks for network_plugin/calico, and gets ours.
- name: Run Kubespray's network plugin
  ansible.builtin.import_role:
    name: "{{ _tortie_roles }}/network_plugin"
