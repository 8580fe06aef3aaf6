---
- name: Make Calico match the folder
  calico_resource:
    connection: "{{ lab.etcd.connection }}"
    src: "{{ calico_export_dest }}"
    state: replaced
    owner: git
    prune: true
  register: applied
