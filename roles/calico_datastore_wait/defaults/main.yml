---
calico_datastore_wait_timeout: 60
calico_datastore_wait_require: any
