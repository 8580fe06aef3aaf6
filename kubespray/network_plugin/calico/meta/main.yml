---
# Each dependency costs every host time, so the other tasks' roles bring their own.
dependencies:
  - role: tortie_override
