---
dependencies:
  - role: calico_common
