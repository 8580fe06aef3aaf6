---
galaxy_info:
  author: The Tortie contributors
  description: A firewall for the nodes, from lists of ports and sources
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
