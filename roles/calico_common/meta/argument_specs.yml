---
# There is no "main" or "host" entry: each would add a validation task to every run of every role.
argument_specs:
  cluster:
    short_description: Find a control plane host's credentials for Calico's datastore
    description:
      - Internal to the collection. Its variables apply to all the other roles.
      - It also reads Kubespray's C(calico_datastore), C(kube_override_hostname), C(kube_config_dir), C(calico_cert_dir),
        C(etcd_access_addresses), C(etcd_cert_dir), C(kube_etcd_cacert_file), C(kube_etcd_cert_file) and C(kube_etcd_key_file).
    options:
      calico_connection:
        type: dict
        description: The modules' connection options, in place of the credentials that Kubespray leaves on the hosts.
      calico_common_control_plane_host:
        type: str
        description: The host that reads and writes cluster-wide objects. By default the first control plane host.
      calico_common_cni_config_dir:
        type: str
        default: /etc/cni/net.d
        description: Where Calico's CNI configuration and a worker's C(calico-kubeconfig) are.
      calico_common_own_names:
        type: list
        elements: str
        version_added: 1.1.0
        description: Your own variables and groups that only look like misspelt ones, and are to get no warning.
    examples: |
      - name: Read with the control plane's credentials
        hosts: all
        become: true
        gather_facts: false
        tasks:
          - name: Find the credentials
            ansible.builtin.import_role:
              name: tortie.calico.calico_common
              tasks_from: cluster
