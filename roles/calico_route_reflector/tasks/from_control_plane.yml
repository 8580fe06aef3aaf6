---
# A worker gets its kubeconfig only once calico-node has started on it. Until then the control plane writes for it.
- name: Look at the control plane
  ansible.builtin.import_role:
    name: calico_common
    tasks_from: cluster

- name: Write with the control plane's credentials
  ansible.builtin.import_tasks: write.yml
  vars:
    _calico_route_reflector_connection: "{{ _calico_cluster_connection }}"
  delegate_to: "{{ _calico_control_plane }}"
  when: _calico_cluster_has_credentials or not ansible_check_mode

- name: Predict the write on a cluster that is not installed yet
  ansible.builtin.debug:
    msg: >-
      There are no credentials yet. Once Node {{ calico_route_reflector_node_name }} has registered, it gets the cluster ID
      {{ calico_route_reflector_cluster_id }} and the labels {{ _calico_route_reflector_all_labels | to_json }}.
  changed_when: true
  when: _calico_route_reflector_result is skipped

# calico_peering reads this, to predict that the mesh goes off.
- name: Remember the predicted Node
  ansible.builtin.set_fact:
    _calico_route_reflector_predicted:
      kind: Node
      metadata:
        name: "{{ calico_route_reflector_node_name }}"
        labels: "{{ _calico_route_reflector_all_labels }}"
      spec:
        bgp:
          routeReflectorClusterID: "{{ calico_route_reflector_cluster_id }}"
  when: _calico_route_reflector_result is skipped
