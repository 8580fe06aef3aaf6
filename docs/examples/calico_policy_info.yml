---
- name: Ask whether the office can reach a node's kubelet
  tortie.calico.calico_policy_info:
    flows:
      - {node: worker1, direction: ingress, protocol: TCP, port: 10250, peer: 198.51.100.7}
  register: answer

- name: Show the answer
  ansible.builtin.debug:
    msg: "{{ answer.flows[0].allowed }}, by {{ answer.flows[0].decided_by.msg }}"

- name: Ask what a host endpoint would cut off
  tortie.calico.calico_policy_info:
    definition:
      kind: HostEndpoint
      metadata: {name: worker1}
      spec: {node: worker1, interfaceName: "*"}
