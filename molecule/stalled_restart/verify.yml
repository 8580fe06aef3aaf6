---
- name: Pass the gate on one node after another
  hosts: k8s_cluster
  serial: 1
  gather_facts: false
  roles:
    - role: calico_bgp_check
      calico_bgp_check_wait_for: all

- name: Verify the routes
  hosts: w1
  gather_facts: false
  tasks:
    - name: Wait until every kernel has every route
      ansible.builtin.command:
        argv: "{{ bgp_command + ['settle', lab_state] }}"
      changed_when: false

    - name: Check that the gate has nothing left to say
      ansible.builtin.assert:
        that:
          - calico_bgp_check_result.findings == []
          - calico_bgp_check_result.sessions | map(attribute='peer_node') | sort == ['cp1', 'w2-new']
