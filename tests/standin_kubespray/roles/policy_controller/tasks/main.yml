---
- name: Stock role after the plugin
  ansible.builtin.debug:
    msg:
      peer_with_calico_rr: "{{ peer_with_calico_rr }}"
      pool: "{{ calico_pool_name | default('unseen') }}"
