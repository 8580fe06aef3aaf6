---
galaxy_info:
  author: The Tortie contributors
  description: Credentials, node names and groups for Tortie's other roles
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies: []
