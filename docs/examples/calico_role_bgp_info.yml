---
- name: Examine the cluster
  tortie.calico.calico_role_survey:
    job: examine
    whole_inventory: true
    batch_settings: true
  register: survey

- name: Look at this host
  tortie.calico.calico_role_bgp_info:
    briefed_by: survey
  failed_when: false  # A host without BIRD becomes an entry of the report.
