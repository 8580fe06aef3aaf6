---
- name: Run kubernetes_sigs.kubespray.cluster with Tortie's override
  ansible.builtin.import_playbook: "{{ lookup('tortie.calico.tortie_kubespray', 'cluster') }}"
