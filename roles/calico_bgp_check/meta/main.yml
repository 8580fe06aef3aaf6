---
galaxy_info:
  author: The Tortie contributors
  description: Hold a rolling update until BGP is up and routing on this node
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
