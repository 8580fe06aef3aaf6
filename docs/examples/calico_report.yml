---
- name: Warn about a single route reflector
  tortie.calico.calico_report:
    warnings:
      - With one route reflector, a reboot stops new routes from spreading.
  when: groups['calico_rr'] | length == 1
