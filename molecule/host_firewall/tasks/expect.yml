---
- name: Ask what a stranger can reach on each host
  calico_policy_info:
    connection: "{{ calico_connection }}"
    flows:
      - {node: "{{ inventory_hostname }}", port: 443, peer: 198.51.100.7}
      - {node: "{{ inventory_hostname }}", port: 10250, peer: 198.51.100.7}
  register: answer
  failed_when: answer.flows | selectattr('allowed') | map(attribute='port') | list != open_ports
