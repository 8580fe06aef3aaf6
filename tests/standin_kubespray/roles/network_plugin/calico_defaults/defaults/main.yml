---
calico_pool_name: default-pool
