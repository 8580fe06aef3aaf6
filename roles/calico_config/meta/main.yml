---
galaxy_info:
  author: The Tortie contributors
  description: Calico's Felix settings, IP pools and BGP settings
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
