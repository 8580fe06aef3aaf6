---
galaxy_info:
  author: The Tortie contributors
  description: Check an inventory against itself and against the running Calico cluster
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
