---
# Starts the cluster with real BIRD that bgp_lab names. Where it can't run there are no hosts, and so nothing to do.
- name: Start the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the datastore and the nodes
      ansible.builtin.command:
        argv: "{{ bgp_command + [bgp_lab, lab_state, lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') ~ '/inventory/nodes.json'] }}"
      register: started
      changed_when: true

    - name: Say that the scenario is skipped
      ansible.builtin.debug:
        msg: "{{ started.stdout }}"
      when: started.stdout | length > 0
