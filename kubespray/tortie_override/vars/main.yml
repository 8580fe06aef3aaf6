---
# Where Ansible would have found Kubespray's network_plugin without us.
_tortie_found: >-
  {%- set found = [] -%}
  {%- for folder in query('ansible.builtin.config', 'DEFAULT_ROLES_PATH') | flatten
        if (folder ~ '/network_plugin') is directory and (folder ~ '/tortie_override') is not directory -%}
  {%-   set _ = found.append(folder) -%}
  {%- endfor -%}
  {{ found[0] | default('') }}

# All that the forwarders rely on.
_tortie_layout_problems: >-
  {%- set plugin, problems = _tortie_found ~ '/network_plugin/', [] -%}
  {%- set calico = plugin ~ 'calico/' -%}
  {%- if (plugin ~ 'meta/main.yml') is not file and (plugin ~ 'tasks/main.yml') is not file -%}
  {%-   set _ = problems.append('network_plugin has neither meta/main.yml nor tasks/main.yml') -%}
  {%- endif -%}
  {%- for file in ['calico_defaults/defaults/main.yml', 'calico/tasks/main.yml', 'calico/tasks/check.yml',
                   'calico/tasks/install.yml', 'calico/tasks/peer_with_calico_rr.yml', 'calico/tasks/reset.yml',
                   'calico/rr/tasks/main.yml'] if (plugin ~ file) is not file -%}
  {%-   set _ = problems.append('network_plugin/' ~ file ~ ' is missing') -%}
  {%- endfor -%}
  {%- if not problems -%}
  {%-   set install = lookup('ansible.builtin.file', calico ~ 'tasks/install.yml') -%}
  {%-   for variable in ['peer_with_calico_rr', 'nodeToNodeMeshEnabled'] if install is not search(variable ~ ' *[|]') -%}
  {%-     set _ = problems.append('install.yml does not read ' ~ variable) -%}
  {%-   endfor -%}
  {%-   for file in query('ansible.builtin.fileglob', calico ~ 'templates/*')
          if 'peer_with_calico_rr' in lookup('ansible.builtin.file', file) -%}
  {%-     set _ = problems.append('the template ' ~ file | basename ~ ' reads peer_with_calico_rr') -%}
  {%-   endfor -%}
  {%-   for file in query('ansible.builtin.fileglob', calico ~ 'rr/tasks/*.yml') | map('basename')
          if file not in ['main.yml', 'pre.yml', 'update-node.yml'] -%}
  {%-     set _ = problems.append('the reflector role has tasks that Tortie does not replace, in ' ~ file) -%}
  {%-   endfor -%}
  {%- endif -%}
  {{ problems }}

_tortie_not_found: >-
  Tortie's override finds no Kubespray on the roles path. Run from Kubespray's folder with
  ANSIBLE_ROLES_PATH=TORTIE/kubespray:roles.
_tortie_unknown_layout: >-
  Tortie's override does not know the layout of the Kubespray in {{ _tortie_found }}:
  {{ _tortie_layout_problems | join('; ') }}. It knows v2.24 to v2.31. Upgrade Tortie, or take it off
  ANSIBLE_ROLES_PATH to run stock Kubespray.
_tortie_refusal: "{{ _tortie_not_found if not _tortie_found else _tortie_unknown_layout if _tortie_layout_problems else '' }}"

# Static imports evaluate this while the playbook is read, so an unknown layout stops it before the first task.
# It is one line because Ansible prints it before the message.
_tortie_roles: "{{ undef(hint=_tortie_refusal) if _tortie_refusal else _tortie_found }}"

_tortie_peer_with_reflectors: "{{ calico_peering_with_reflectors | default(_calico_peer_with_reflectors) | bool }}"
_tortie_has_reflectors: "{{ _tortie_peer_with_reflectors | bool and _calico_reflector_hosts | length > 0 }}"

# On a first install with etcd, a Node appears only once calico-node has started on its host.
_tortie_node_wait: "{{ hostvars[inventory_hostname].calico_peering_wait_timeout | default(300) }}"
