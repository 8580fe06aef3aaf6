---
- name: Find out which datastore the CNI plugin uses, and whether there is a kubeconfig
  tortie.calico.calico_host_info:
    paths: ["{{ kube_config_dir }}/admin.conf"]
  register: host

- name: Show the datastore
  ansible.builtin.debug:
    msg: "{{ host.cni.datastore_type | default('Calico is not installed here') }}"
