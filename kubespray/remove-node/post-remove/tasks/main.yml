---
# This folder hides Kubespray's role of the same name, which deletes the Kubernetes Node.
- name: Run Kubespray's last step of a removal
  ansible.builtin.import_role:
    name: "{{ _tortie_found }}/remove-node/post-remove"

# The node has left the cluster by now, so nothing here may fail the run.
- name: Take the node out of Calico  # noqa: ignore-errors
  when:
    - kube_network_plugin | default('calico') == 'calico'
    - group_names | select('in', _calico_common_groups) | list | length > 0
    - _calico_control_plane_hosts | length > 0
  ignore_errors: true
  ignore_unreachable: true
  block:
    - name: Remove it
      ansible.builtin.import_role:
        name: calico_remove_node
        rolespec_validate: false
      vars:
        _calico_remove_node_warn_only: true

    - name: Say so if the module could not even run
      ansible.builtin.debug:
        msg: "Warning: {{ inventory_hostname }} is not removed from Calico. Run the role calico_remove_node for it."
      when: _calico_remove_node is failed or _calico_remove_node is unreachable
