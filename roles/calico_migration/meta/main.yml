---
galaxy_info:
  author: The Tortie contributors
  description: Move a live cluster between the mesh and route reflectors, one checked step at a time
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
