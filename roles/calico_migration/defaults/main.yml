---
calico_migration_timeout: 120
calico_migration_pause: 5
calico_migration_ignore_peers: []
calico_migration_remove_labels: []
