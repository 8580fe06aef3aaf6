---
- name: Meet the stall, and repair it
  hosts: w1
  gather_facts: false
  tasks:
    - name: Read the stored Nodes
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", Node]
      register: before
      changed_when: false

    - name: Expect the gate to fail
      block:
        - name: Run the gate
          ansible.builtin.import_role:
            name: calico_bgp_check
          vars:
            calico_bgp_check_timeout: 3
      rescue:
        - name: Keep the failure
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result.msg }}"

    - name: Read the stored Nodes again, and the kernels' routes
      ansible.builtin.command:
        argv: "{{ item }}"
      loop:
        - ["{{ lab_command }}", get, "{{ lab_state }}", Node]
        - "{{ bgp_command + ['gaps', lab_state] }}"
      register: after
      changed_when: false

    - name: Check that the gate named the stale Node and its repair, and wrote nothing
      vars:
        missing: "{{ (after.results[1].stdout | from_json).gaps | selectattr('open') | selectattr('node', 'eq', 'w1') | list }}"
      ansible.builtin.assert:
        that:
          - failure is search('w2-old .192.0.2.3. is down and has no Kubernetes Node')
          - "'calico_node with name: w2-old and unset: [ipv4_address, ipv6_address]' in failure"
          - calico_bgp_check_result.sessions | selectattr('established') | map(attribute='peer_node') | sort == ['cp1', 'w2-new']
          - missing | map(attribute='origin') | sort == ['cp1', 'w2-new']
          - after.results[0].stdout == before.stdout

    - name: Take the old Node out of every peering
      calico_node:
        connection: "{{ lab.etcd.connection }}"
        name: w2-old
        unset: [ipv4_address, ipv6_address]
