---
- name: Run kubernetes_sigs.kubespray.upgrade_cluster with Tortie's override
  ansible.builtin.import_playbook: "{{ lookup('tortie.calico.tortie_kubespray', 'upgrade_cluster') }}"
