---
- name: Run kubernetes_sigs.kubespray.scale with Tortie's override
  ansible.builtin.import_playbook: "{{ lookup('tortie.calico.tortie_kubespray', 'scale') }}"
