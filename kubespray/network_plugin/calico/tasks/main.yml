---
- name: Run Kubespray's Calico role, with steps.yml in place of calicoctl if we know it
  ansible.builtin.import_role:
    name: "{{ _tortie_install.role if _tortie_replaces_install | bool else 'tortie_beside_stock' }}"
