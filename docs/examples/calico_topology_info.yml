---
- name: List the sessions that a node should have
  tortie.calico.calico_topology_info:
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    nodes: [worker1]
  register: topology

- name: Find out what would break without the mesh
  tortie.calico.calico_topology_info:
    definition:
      apiVersion: projectcalico.org/v3
      kind: BGPConfiguration
      metadata:
        name: default
      spec:
        nodeToNodeMeshEnabled: false
  register: without_mesh

- name: Show the errors
  ansible.builtin.debug:
    msg: "{{ without_mesh.findings | selectattr('severity', 'eq', 'error') | map(attribute='msg') | list }}"
