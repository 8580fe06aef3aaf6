---
- name: Stock reflector peerings
  ansible.builtin.command:
    cmd: "{{ bin_dir }}/calicoctl.sh apply -f -"
    stdin: "{{ peering | to_json }}"
  vars:
    peering: {kind: BGPPeer, metadata: {name: rr-mesh}}
  changed_when: true
