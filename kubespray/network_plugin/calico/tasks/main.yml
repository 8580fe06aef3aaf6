---
- name: Install Calico
  ansible.builtin.import_tasks: "{{ 'replaced.yml' if _tortie_replaces_install | bool else 'beside_stock.yml' }}"
