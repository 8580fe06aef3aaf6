---
# As in Kubespray, the endpoints are made of a fact.
etcd_access_addresses: "https://{{ main_access_ip }}:{{ lab.etcd.url | urlsplit('port') }}"
