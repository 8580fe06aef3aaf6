---
- name: Change the cluster through its files
  hosts: datastores
  gather_facts: false
  tasks:
    - name: Edit one policy
      ansible.builtin.replace:
        path: "{{ calico_export_dest }}/globalnetworkpolicies/web.yaml"
        regexp: "order: 10"
        replace: "order: 15"

    - name: Delete the other's file
      ansible.builtin.file:
        path: "{{ calico_export_dest }}/globalnetworkpolicies/old.yaml"
        state: absent

    - name: Apply and prune
      ansible.builtin.import_tasks: tasks/apply.yml

    - name: Read the policies without the code under test
      ansible.builtin.command:
        argv: ["{{ lab_command }}", get, "{{ lab_state }}", GlobalNetworkPolicy]
      register: listing
      changed_when: false

    - name: Compare
      vars:
        policies: "{{ (listing.stdout | from_json).etcd }}"
      ansible.builtin.assert:
        that:
          - applied.outcomes | map(attribute='action') | list == ['updated', 'deleted']
          - policies | list == ['web'] and policies.web.spec.order == 15
