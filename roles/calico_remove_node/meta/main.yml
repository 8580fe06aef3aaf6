---
galaxy_info:
  author: The Tortie contributors
  description: Take a node that is gone out of Calico, and free its addresses
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - calico_common
