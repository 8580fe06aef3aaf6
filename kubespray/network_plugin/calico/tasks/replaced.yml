---
- name: Run Kubespray's Calico role, with steps.yml in place of calicoctl
  ansible.builtin.import_role:
    name: "{{ _tortie_install.role }}"
