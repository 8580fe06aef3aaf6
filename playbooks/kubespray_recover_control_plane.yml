---
- name: Run kubernetes_sigs.kubespray.recover_control_plane with Tortie's override
  ansible.builtin.import_playbook: "{{ lookup('tortie.calico.tortie_kubespray', 'recover_control_plane') }}"
