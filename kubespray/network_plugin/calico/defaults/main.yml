---
# Kubespray leaves an AS number or an advertised range that the inventory doesn't have.
calico_config_remove_unwanted: false  # noqa: var-naming[no-role-prefix]
calico_peering_mesh: "{{ true if _tortie_mesh_is_forced | default(false) else 'auto' }}"  # noqa: var-naming[no-role-prefix]
