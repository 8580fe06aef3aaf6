---
# Sets `stored`: the lab's Nodes, BGPPeers and BGPConfigurations, by kind and name.
- name: Read the datastore without the code under test
  ansible.builtin.command:
    argv: ["{{ lab_command }}", get, "{{ lab_state }}", "{{ item }}"]
  loop: [Node, BGPPeer, BGPConfiguration]
  register: listings
  changed_when: false

- name: Index the objects
  ansible.builtin.set_fact:
    stored: >-
      {{ dict(listings.results | map(attribute='item')
              | zip(listings.results | map(attribute='stdout') | map('from_json') | map(attribute=lab_datastore))) }}
