---
dependencies:
  - role: calico_common
  - role: network_plugin/calico_defaults
