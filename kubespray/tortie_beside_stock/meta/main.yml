---
dependencies:
  - role: calico_common
  - role: tortie_override
  - role: network_plugin/calico_defaults
