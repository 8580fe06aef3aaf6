---
# One remote step for each of those in Kubespray's reflector role, for when no checkout of it is at hand.
- name: Stop the legacy service
  ansible.builtin.service:
    name: calico-rr
    state: stopped
  failed_when: false

- name: Remove its two files
  ansible.builtin.file:
    path: "/run/{{ item }}"
    state: absent
  loop: [calico-rr.env, calico-rr.service]

- name: Read the Node
  ansible.builtin.command: "{{ bin_dir }}/calicoctl.sh get node {{ inventory_hostname }} -o json"
  changed_when: false
  register: stand_in_node

- name: Write it back with the cluster ID
  ansible.builtin.command:
    cmd: "{{ bin_dir }}/calicoctl.sh replace -f -"
    stdin: "{{ stand_in_node.stdout | from_json | combine(stand_in_patch, recursive=true) | to_json }}"
  vars:
    stand_in_patch: {spec: {bgp: {routeReflectorClusterID: "{{ cluster_id }}"}}}
  changed_when: true

- name: Label it
  ansible.builtin.command: "{{ bin_dir }}/calicoctl.sh label node {{ inventory_hostname }} reflector=true --overwrite"
  changed_when: true
