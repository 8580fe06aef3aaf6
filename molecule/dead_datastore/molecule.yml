---
# Credentials left by an earlier install point at a server that accepts connections and never answers.
provisioner:
  inventory:
    group_vars:
      all:
        ansible_async_dir: ${MOLECULE_EPHEMERAL_DIRECTORY}/async
        calico_common_control_plane_host: "{{ inventory_hostname }}"
        calico_preflight_timeout: 2
        silent_url_file: "{{ lab_state }}/{{ lab_datastore }}.silent"
        silent_url: "{{ lookup('file', silent_url_file) }}"
        lab_objects:
          - apiVersion: projectcalico.org/v3
            kind: ClusterInformation
            metadata: {name: default}
            spec: {calicoVersion: v3.20.0, datastoreReady: true}
