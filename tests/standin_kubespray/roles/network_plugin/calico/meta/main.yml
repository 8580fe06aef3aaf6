---
dependencies:
  - role: network_plugin/calico_defaults
