---
- name: Wait up to two minutes for most members of etcd
  tortie.calico.calico_wait_for_datastore:
    etcd_endpoints: "{{ etcd_access_addresses }}"
    ca_cert: "{{ calico_cert_dir }}/ca_cert.crt"
    client_cert: "{{ calico_cert_dir }}/cert.crt"
    client_key: "{{ calico_cert_dir }}/key.pem"
    require: majority
    timeout: 120

- name: Wait for the datastore that calicoctl would use
  tortie.calico.calico_wait_for_datastore:
