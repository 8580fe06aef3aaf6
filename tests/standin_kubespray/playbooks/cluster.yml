---
- name: Prepare the inventory
  ansible.builtin.import_playbook: boilerplate.yml

- name: Prepare
  hosts: k8s_cluster:etcd
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: kubernetes/preinstall, tags: preinstall}

- name: Install a CNI
  hosts: k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: network_plugin, tags: network}

- name: Install the reflectors
  hosts: calico_rr
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: network_plugin/calico/rr, tags: [network, calico_rr]}
