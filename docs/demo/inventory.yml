---
# A Kubespray inventory whose hosts are all this machine.
k8s_cluster:
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    calico_datastore: etcd
    calico_network_backend: bird
    calico_vxlan_mode: Never
    calico_on_harm: fail
    cluster_id: 1.0.0.1
    # A real inventory needs none of these. They keep the roles to the demo's own folder.
    calico_connection: "{{ (lookup('file', demo_folder ~ '/lab/lab.json') | from_json).etcd.connection }}"
    calico_common_cni_config_dir: "{{ demo_folder }}/cni"
    calico_route_reflector_legacy_unit: "{{ demo_folder }}/calico-rr.service"
    calico_route_reflector_legacy_environment: "{{ demo_folder }}/calico-rr.env"
  children:
    kube_control_plane:
      hosts:
        cp1:
    kube_node:
      hosts:
        w1:
    calico_rr:
      hosts:
        rr1:
        rr2:
