---
dependencies:
  - role: calico_common
  - role: tortie_override
