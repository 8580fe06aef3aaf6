---
# A first install on etcd with one reflector, through the stand-in for Kubespray. Only the roles path names Tortie.
provisioner:
  env:
    ANSIBLE_ACTION_PLUGINS: /nonexistent
    ANSIBLE_LIBRARY: ${MOLECULE_PROJECT_DIRECTORY}/tests/standin_kubespray/library
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/kubespray:${MOLECULE_PROJECT_DIRECTORY}/tests/standin_kubespray/roles
  playbooks:
    converge: ../../tests/standin_kubespray/playbooks/cluster.yml
  inventory:
    hosts:
      all:
        children:
          kube_control_plane: {hosts: {cp1: {}}}
          etcd: {hosts: {cp1: {}}}
          calico_rr: {hosts: {rr1: {}}}
          k8s_cluster: {hosts: {cp1: {}, rr1: {}}}
    group_vars:
      all:
        lab_datastore: etcd
        lab_arguments: [--datastore, etcd]
        lab_objects:
          - {kind: Node, metadata: {name: cp1}, spec: {bgp: {ipv4Address: 192.0.2.10/24}}}
          - {kind: Node, metadata: {name: rr1}, spec: {bgp: {ipv4Address: 192.0.2.11/24}}}
      k8s_cluster:
        ansible_connection: local
        calico_datastore: etcd
        etcd_access_addresses: "{{ lab.etcd.url }}"
        calico_cert_dir: "{{ lab_state }}/on-etcd/calico/certs"
        etcd_cert_dir: "{{ lab_state }}/none"
        calico_common_cni_config_dir: "{{ lab_state }}/none"
        calico_route_reflector_legacy_unit: "{{ lab_state }}/none/calico-rr.service"
        calico_route_reflector_legacy_environment: "{{ lab_state }}/none/calico-rr.env"
        calico_network_backend: bird
        calico_vxlan_mode: Never
        cluster_id: 1.0.0.1
        standin_connection: "{{ lab.etcd.connection }}"
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
