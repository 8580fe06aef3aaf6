---
- name: List the route reflectors
  tortie.calico.calico_resource_info:
    kubeconfig: "{{ kube_config_dir }}/admin.conf"
    kind: Node
    selector: has(i-am-a-route-reflector)
  register: reflectors

- name: Show their names
  ansible.builtin.debug:
    msg: "{{ reflectors.resources | map(attribute='metadata.name') | list }}"

- name: Read one pool; resources is empty if there is no such pool
  tortie.calico.calico_resource_info:
    kind: IPPool
    name: default-pool
  register: pool

- name: Read all of the configuration, as a definition for another cluster
  tortie.calico.calico_resource_info:
    kind: all
    export: true
  register: configuration
