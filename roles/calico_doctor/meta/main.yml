---
galaxy_info:
  author: The Tortie contributors
  description: Report on a cluster's datastore, drift, BGP topology and sessions
  license: Apache-2.0
  min_ansible_version: "2.16"
  standalone: false
dependencies:
  - role: calico_common
