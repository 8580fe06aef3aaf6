---
- name: Run kubernetes_sigs.kubespray.remove_node with Tortie's override
  ansible.builtin.import_playbook: "{{ lookup('tortie.calico.tortie_kubespray', 'remove_node') }}"
