---
# Every task here costs time on every run, even when it is skipped. Rare work belongs in unusual.yml.
- name: Configure the Node as the inventory asks
  calico_role_reflector:
  register: _calico_route_reflector

- name: Handle a removal, a legacy service, a part of the groups, or credentials that are missing or in doubt
  ansible.builtin.include_tasks: unusual.yml
  when: not _calico_route_reflector.get('done', true)
