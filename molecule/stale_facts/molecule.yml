---
# Ansible's fact cache holds an address that the etcd host no longer has.
provisioner:
  env:
    ANSIBLE_CACHE_PLUGIN: jsonfile
    ANSIBLE_CACHE_PLUGIN_CONNECTION: ${MOLECULE_EPHEMERAL_DIRECTORY}/facts
  inventory:
    hosts:
      etcd:
        hosts:
          on-etcd: {ip: 127.0.0.1, ansible_connection: local}
    group_vars:
      all:
        lab_arguments: [--datastore, etcd]
