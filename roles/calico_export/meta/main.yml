---
galaxy_info:
  author: The Tortie contributors
  description: Save Calico's configuration as files for git
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
