---
galaxy_info:
  author: The Tortie contributors
  description: Move a cluster to a pool with another CIDR or block size
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
