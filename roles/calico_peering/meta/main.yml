---
galaxy_info:
  author: The Tortie contributors
  description: Calico's BGP peerings with route reflectors and routers
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
