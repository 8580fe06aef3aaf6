---
- name: Protect a gateway whose ssh is on a port of its own
  hosts: datastores
  gather_facts: false
  module_defaults:
    calico_resource:
      connection: "{{ lab.etcd.connection }}"
      ssh: "{{ way_in }}"
  tasks:
    - name: Try the endpoint alone
      calico_resource:
        definition: "{{ endpoint }}"
      register: refusal
      failed_when: refusal.error_kind | default('') != 'harmful' or refusal.findings[0].nodes != ['gateway']

    - name: See that nothing was written, without the code under test
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", HostEndpoint]
      register: listing
      changed_when: false
      failed_when: (listing.stdout | from_json).etcd | length > 0

    - name: Write it with the rule from the message
      calico_resource:
        definition:
          - "{{ endpoint }}"
          - kind: GlobalNetworkPolicy
            metadata: {name: ssh}
            spec:
              ingress: ["{{ refusal.findings[0].msg.partition('rule: ')[2] | from_yaml }}"]
      register: written
      failed_when: written.outcomes | map(attribute='kind') | list != ['GlobalNetworkPolicy', 'HostEndpoint'] or written is failed
