---
galaxy_info:
  author: The Tortie contributors
  description: Make a node a Calico route reflector in one write, or undo that
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
