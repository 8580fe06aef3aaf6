---
- name: Enforce the firewall, and take it off
  hosts: kube_control_plane:kube_node
  gather_facts: false
  tasks:
    - name: See that staging has closed nothing
      ansible.builtin.import_tasks: tasks/expect.yml
      vars:
        open_ports: [443, 10250]

    - name: Enforce it
      ansible.builtin.include_role:
        name: calico_host_firewall

    - name: See that only the worker's web port is open
      ansible.builtin.import_tasks: tasks/expect.yml
      vars:
        open_ports: "{{ [443] if inventory_hostname == 'w1' else [] }}"

    - name: Take it off
      ansible.builtin.include_role:
        name: calico_host_firewall
      vars:
        calico_host_firewall_state: absent

    - name: See that nothing is left, without the code under test  # noqa: run-once[task]
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", "{{ item }}"]
      loop: [HostEndpoint, GlobalNetworkPolicy, StagedGlobalNetworkPolicy, GlobalNetworkSet]
      register: listing
      run_once: true
      changed_when: false
      failed_when: (listing.stdout | from_json)[lab_datastore] | length > 0
