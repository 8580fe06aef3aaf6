---
# A section of the report is {title, entries}. An entry is [level, text], and its level is ok, info, warning or error.

_calico_doctor_works: "{{ _calico_doctor_host is reachable and _calico_doctor_host is not failed }}"

# The control plane hosts that have answered, and then those outside the play, which have not been asked.
_calico_doctor_readers: >-
  {%- set hosts = [] -%}
  {%- for host in _calico_control_plane_hosts if host in ansible_play_hosts_all -%}
  {%-   set probe = hostvars[host]._calico_doctor_host | default({'failed': true}) -%}
  {%-   set _ = hosts.append(host) if probe is reachable and probe is not failed else none -%}
  {%- endfor -%}
  {{ hosts + _calico_control_plane_hosts | reject('in', ansible_play_hosts_all) | list }}
_calico_doctor_readable: "{{ _calico_doctor_datastore.endpoints | default([]) | selectattr('ready') | list | length > 0 }}"
_calico_doctor_has_bgp: "{{ calico_network_backend | default('vxlan') == 'bird' }}"

_calico_doctor_cluster_sections:
  - {title: Endpoints, entries: "{{ _calico_doctor_endpoints }}"}
  - {title: Version, entries: "{{ lookup('vars', '_calico_doctor_version') if _calico_doctor_readable else _calico_doctor_unread }}"}
  - {title: Certificates, entries: "{{ _calico_doctor_certificates }}"}
  - {title: Drift, entries: "{{ lookup('vars', '_calico_doctor_drift') if _calico_doctor_readable else _calico_doctor_unread }}"}
  - title: Topology
    entries: >-
      {{ _calico_doctor_no_bgp if not _calico_doctor_has_bgp
         else lookup('vars', '_calico_doctor_findings') if _calico_doctor_readable else _calico_doctor_unread }}

_calico_doctor_unread: [[warning, "Not checked: the datastore can't be read."]]
_calico_doctor_no_bgp: [[ok, "There is no BGP: calico_network_backend is not bird."]]

_calico_doctor_endpoints: >-
  {%- set result, entries = _calico_doctor_datastore | default({'msg': 'No control plane host can be reached.'}), [] -%}
  {%- for endpoint in result.endpoints | default([]) -%}
  {%-   set _ = entries.append(['ok', endpoint.url ~ ' is ready.'] if endpoint.ready
                             else ['error', endpoint.url ~ ' is not ready (' ~ endpoint.error_kind ~ '): ' ~ endpoint.msg]) -%}
  {%- endfor -%}
  {{ entries or [['error', result.msg]] }}

_calico_doctor_version: >-
  {%- set result = _calico_preflight_version -%}
  {{ [['error', result.msg]] if 'error_kind' in result
     else [['ok', 'Calico ' ~ result.version ~ ' on ' ~ result.connection.datastore_type ~ '.']] if result.installed | default(false)
     else [['error', 'No calico-node has recorded a version in this datastore.']] }}

_calico_doctor_certificates: >-
  {%- set entries = [] -%}
  {%- for one in _calico_doctor_datastore.certificates | default([]) -%}
  {%-   set level = 'error' if one.days_left < 0 else 'warning' if one.days_left < calico_doctor_certificate_days | int else 'ok' -%}
  {%-   set _ = entries.append([level, 'The ' ~ one.role ~ ' certificate ' ~ one.subject ~ ' (' ~ one.source ~ ') '
                              ~ ('expired at ' ~ one.not_after if one.days_left < 0
                                 else 'expires in ' ~ one.days_left ~ ' days, at ' ~ one.not_after) ~ '.']) -%}
  {%- endfor -%}
  {{ entries or ([['ok', 'None is in use.']] if _calico_doctor_readable else _calico_doctor_unread) }}

_calico_doctor_drift: >-
  {%- set entries, settings, peerings = [], _calico_doctor_settings, _calico_peering_planned -%}
  {%- for rule in _calico_preflight_broken if rule.check != 'version' -%}
  {%-   set _ = entries.append(['warning' if rule.check == 'advice' else 'error', rule.msg]) -%}
  {%- endfor -%}
  {%- for what, result in [['settings', _calico_config_planned], ['settings', settings], ['peerings', peerings]] if result is failed -%}
  {%-   set _ = entries.append(['error', 'The ' ~ what ~ ' were not compared: ' ~ result.msg]) -%}
  {%- endfor -%}
  {%- if settings is skipped and _calico_config_planned is not failed -%}
  {%-   set _ = entries.append(['warning', 'The settings were not compared: --limit leaves out the first control plane host.']) -%}
  {%- endif -%}
  {%- for outcome in settings.outcomes | default([]) if outcome.action != 'unchanged' -%}
  {%-   set _ = entries.append(['warning', outcome.kind ~ ' ' ~ outcome.name ~ (' does not exist' if outcome.action == 'created'
                              else ' differs from the inventory') ~ '. Run calico_config with --check --diff to see the change.']) -%}
  {%- endfor -%}
  {%- for wanted in peerings.definitions | default([]) -%}
  {%-   set _ = entries.append(['warning', wanted.kind ~ ' ' ~ wanted.metadata.name ~ ' is not as the inventory asks.'
                              ~ ' Run calico_peering with --check --diff to see the change.']) -%}
  {%- endfor -%}
  {%- for lack in peerings.pending | default([]) -%}
  {%-   set _ = entries.append(['warning', 'Even with those peerings, ' ~ lack ~ '.']) -%}
  {%- endfor -%}
  {%- for name in peerings.obsolete | default([]) -%}
  {%-   set _ = entries.append(['warning', 'The inventory no longer asks for BGPPeer ' ~ name ~ '. calico_peering_prune removes it.']) -%}
  {%- endfor -%}
  {%- if 'mesh' in peerings and peerings.mesh.stored != peerings.mesh.wanted -%}
  {%-   set _ = entries.append(['warning', 'The mesh is ' ~ ('on' if peerings.mesh.stored else 'off') ~ ', and the inventory says otherwise.']) -%}
  {%- endif -%}
  {{ entries or [['ok', 'The settings, pools and peerings are as the inventory asks.']] }}

_calico_doctor_findings: >-
  {%- set result = _calico_doctor_topology -%}
  {%- if 'error_kind' in result or 'summary' not in result -%}
  {{ [['error', result.msg]] }}
  {%- else -%}
  {%-   set summary = result.summary -%}
  {%-   set entries = [['info' if result.findings else 'ok', 'Nodes with BGP: ' ~ summary.bgp_nodes ~ ' of ' ~ summary.nodes
                      ~ '. Mesh: ' ~ ('on' if summary.mesh else 'off')
                      ~ '. Route reflectors: ' ~ (summary.route_reflectors | join(', ') or 'none')
                      ~ '. Outside routers: ' ~ summary.outside_routers ~ '. AS ' ~ summary.as_number ~ '.']] -%}
  {%-   for finding in result.findings -%}
  {%-     set _ = entries.append([finding.severity, finding.code ~ ': ' ~ finding.msg]) -%}
  {%-   endfor -%}
  {{ entries }}
  {%- endif -%}

_calico_doctor_sessions:
  title: Sessions
  entries: "{{ _calico_doctor_sick + (lookup('vars', '_calico_doctor_nodes') if _calico_doctor_has_bgp else _calico_doctor_no_bgp) }}"

_calico_doctor_sick: >-
  {%- set entries = [] -%}
  {%- for host in (ansible_play_hosts_all + _calico_passed_over | list) | unique -%}
  {%-   set theirs = hostvars[host] -%}
  {%-   set results = [_calico_passed_over[host] | default({}), theirs._calico_doctor_host | default({}),
                       theirs._calico_doctor_bird | default({})] -%}
  {%-   for result in results if result is unreachable or result is failed or 'error_kind' in result -%}
  {%-     set text = host ~ (' is unreachable: ' if result is unreachable else ': ') ~ result.msg | default('A task failed.')
                     ~ ' ' ~ result.module_stderr | default('') -%}
  {%-     set _ = entries.append(['error', text | trim]) if loop.first else none -%}
  {%-   endfor -%}
  {%- endfor -%}
  {{ entries }}

# A large mesh would fill pages, so a node's line names ten peers. Those that are down have findings of their own.
_calico_doctor_nodes: >-
  {%- set entries = [] -%}
  {%- for host in ansible_play_hosts_all -%}
  {%-   set theirs = hostvars[host] -%}
  {%-   set bird = theirs._calico_doctor_bird | default(none) -%}
  {%-   if bird is none -%}
  {%-     set _ = entries.append(['error', host ~ ': A task failed.']) -%}
  {%-   elif bird.sessions is defined and 'error_kind' not in bird -%}
  {%-     set up, peers = bird.sessions | selectattr('established') | list, [] -%}
  {%-     for session in up[:10] -%}
  {%-       set _ = peers.append((session.peer_node ~ ' ' if session.peer_node else '')
                                ~ '(' ~ (session.address or session.name) ~ ', ' ~ session.type ~ ')') -%}
  {%-     endfor -%}
  {%-     set _ = entries.append(['info' if bird.findings else 'ok', host ~ ': ' ~ up | length ~ ' of ' ~ bird.sessions | length ~ ' sessions are established'
                                ~ (': ' if up else '') ~ peers | join(', ') ~ (' and more' if up | length > 10 else '') ~ '.']) -%}
  {%-     if 'sessions' not in theirs._calico_bgp_check_topology and theirs._calico_bgp_check_topology is not skipped -%}
  {%-       set _ = entries.append(['warning', host ~ ': not compared with the expected sessions: ' ~ theirs._calico_bgp_check_topology.msg]) -%}
  {%-     endif -%}
  {%-     for finding in bird.findings -%}
  {%-       set _ = entries.append([finding.severity, host ~ ': ' ~ finding.code ~ ': ' ~ finding.msg]) -%}
  {%-     endfor -%}
  {%-   endif -%}
  {%- endfor -%}
  {{ entries }}

_calico_doctor_levels: "{{ calico_doctor_report | map(attribute='entries') | flatten(levels=1) | map('first') | list }}"
_calico_doctor_verdict: >-
  Errors: {{ _calico_doctor_levels | select('eq', 'error') | list | length }}.
  Warnings: {{ _calico_doctor_levels | select('eq', 'warning') | list | length }}.
_calico_doctor_fatal: {never: [], error: [error], warning: [error, warning]}

_calico_doctor_lines: >-
  {%- set lines = [] -%}
  {%- for section in calico_doctor_report -%}
  {%-   set _ = lines.append(section.title) -%}
  {%-   for level, text in section.entries -%}
  {%-     set _ = lines.append('  ' ~ (level if level in ['ok', 'info'] else level | upper).ljust(8) ~ text.split() | join(' ')) -%}
  {%-   endfor -%}
  {%- endfor -%}
  {{ lines + [_calico_doctor_verdict] }}

# Messages quote names and selectors, which must not turn into Markdown. An underscore inside a word is harmless.
_calico_doctor_markup: '[][\\`*<>&~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])'
_calico_doctor_escaped: '\\\g<0>'
