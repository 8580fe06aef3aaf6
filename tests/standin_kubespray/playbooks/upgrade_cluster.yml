---
- name: Prepare the inventory
  ansible.builtin.import_playbook: boilerplate.yml

- name: Upgrade the CNI
  hosts: kube_control_plane:calico_rr:k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  serial: 2
  roles:
    - kubespray_defaults
    - {role: network_plugin, tags: network}
    - {role: policy_controller, tags: policy-controller}

- name: Install the reflectors
  hosts: calico_rr
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kubespray_defaults
    - {role: network_plugin/calico/rr, tags: network}
