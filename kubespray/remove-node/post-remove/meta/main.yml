---
dependencies:
  - role: tortie_override
