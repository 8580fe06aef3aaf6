---
galaxy_info:
  author: The Tortie contributors
  description: Wait until Calico's datastore can be read, and explain why it can't
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
