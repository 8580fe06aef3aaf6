---
- name: Run Kubespray's Calico reset
  ansible.builtin.import_role:
    name: "{{ _tortie_roles }}/network_plugin/calico"
    tasks_from: reset
