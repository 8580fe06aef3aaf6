---
# Where Ansible would have found Kubespray's network_plugin without us.
# In the tree that tortie_kubespray lays out, we are beside the playbooks.
_tortie_path: >-
  {{ [(playbook_dir ~ '/../roles') | realpath] if (playbook_dir ~ '/roles/tortie_override') is directory
     else query('ansible.builtin.config', 'DEFAULT_ROLES_PATH') | flatten }}
_tortie_ours: "{{ _tortie_path | product(['/tortie_override']) | map('join') | select('directory') | map('dirname') | list }}"
_tortie_found: >-
  {{ _tortie_path | product(['/network_plugin']) | map('join') | select('directory') | map('dirname')
     | reject('in', _tortie_ours) | first | default('') }}
_tortie_plugin: "{{ _tortie_found }}/network_plugin/"

# All that the forwarders rely on.
_tortie_needed_files:
  - calico_defaults/defaults/main.yml
  - calico/tasks/main.yml
  - calico/tasks/check.yml
  - calico/tasks/install.yml
  - calico/tasks/peer_with_calico_rr.yml
  - calico/tasks/reset.yml
  - calico/rr/tasks/main.yml
_tortie_missing: >-
  {{ ([] if [_tortie_plugin] | product(['meta/main.yml', 'tasks/main.yml']) | map('join') | select('file') | list
      else ['network_plugin has neither meta/main.yml nor tasks/main.yml'])
     + [_tortie_plugin] | product(_tortie_needed_files) | map('join') | reject('file') | map('relpath', _tortie_found)
       | map('regex_replace', '$', ' is missing') | list }}

_tortie_read_by_install: >-
  {{ lookup('ansible.builtin.file', _tortie_plugin ~ 'calico/tasks/install.yml') | regex_findall('([A-Za-z_]+) *[|]') }}
_tortie_templates: "{{ query('ansible.builtin.fileglob', _tortie_plugin ~ 'calico/templates/*') | sort }}"
_tortie_unexpected: >-
  {{ ['peer_with_calico_rr', 'nodeToNodeMeshEnabled'] | reject('in', _tortie_read_by_install)
       | map('regex_replace', '^', 'install.yml does not read ') | list
     + _tortie_templates | zip(query('ansible.builtin.file', *_tortie_templates)) | selectattr(1, 'search', 'peer_with_calico_rr')
       | map('first') | map('basename') | map('regex_replace', '^', 'the template ') | map('regex_replace', '$', ' reads peer_with_calico_rr') | list
     + query('ansible.builtin.fileglob', _tortie_plugin ~ 'calico/rr/tasks/*.yml') | map('basename')
       | reject('in', ['main.yml', 'pre.yml', 'update-node.yml'])
       | map('regex_replace', '^', 'the reflector role has tasks that Tortie does not replace, in ') | list }}

# Before ansible-core 2.19 a template evaluates every variable that it names, even in a branch that is not taken.
_tortie_layout_problems: "{{ _tortie_missing or query('ansible.builtin.vars', '_tortie_unexpected')[0] }}"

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
