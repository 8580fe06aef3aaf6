---
- name: Migrate to route reflectors
  ansible.builtin.import_playbook: ../../playbooks/migrate_to_route_reflectors.yml
