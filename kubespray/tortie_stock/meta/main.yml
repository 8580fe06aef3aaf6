---
# These must outrank the fact by which Kubespray turns the mesh off when there are routers too. The variables of an
# import don't, and an include would hide Kubespray's tasks from --list-tasks, so they are a dependency's parameters.
dependencies:
  - role: tortie_stock/calico
    peer_with_calico_rr: false  # noqa: var-naming[no-role-prefix]
    nodeToNodeMeshEnabled: "{{ _tortie_mesh | string | lower }}"  # noqa: var-naming
