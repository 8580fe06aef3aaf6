---
# Where Kubespray puts the credentials of the host _calico_common_on, which each task sets. Delegation leaves variables
# as they are for the delegating host, so another host's own values come from hostvars.
#
# Before ansible-core 2.19 a template evaluates every variable that it names, even in a branch that is not taken.
# So what is slow, or may fail, is reached through lookup('vars').

_calico_common_expected: >-
  {{ hostvars[_calico_settings_host].calico_datastore | default(calico_datastore) | default('kdd')
     if 'calico_datastore' not in hostvars[inventory_hostname] else calico_datastore }}

_calico_common_cni_dir: >-
  {{ calico_common_cni_config_dir if _calico_common_on == inventory_hostname
     else hostvars[_calico_common_on].calico_common_cni_config_dir | default(calico_common_cni_config_dir) }}

_calico_common_kdd_candidates:
  - datastore_type: "{{ _calico_common_expected | regex_replace('^kdd$', 'kubernetes') }}"
    kubeconfig: >-
      {{ ({} if _calico_common_on == inventory_hostname else hostvars[_calico_common_on]).kube_config_dir
         | default(kube_config_dir) | default('/etc/kubernetes') ~ '/admin.conf'
         if _calico_common_on in _calico_control_plane_hosts + [calico_common_control_plane_host]
         else _calico_common_cni_dir ~ '/calico-kubeconfig' }}

# Calico's links to the certificates come first. They don't exist before the first install, but their targets do.
_calico_common_etcd_candidates: >-
  {%- set host = _calico_common_on -%}
  {%- set theirs = {} if host == inventory_hostname else hostvars[host] -%}
  {%- set links = theirs.calico_cert_dir | default(calico_cert_dir) | default('/etc/calico/certs') -%}
  {%- set files = [[links, 'ca_cert.crt', 'cert.crt', 'key.pem']] -%}
  {%- if theirs.etcd_deployment_type | default(etcd_deployment_type) | default('') == 'kubeadm' -%}
  {%-   set config = theirs.kube_config_dir | default(kube_config_dir) | default('/etc/kubernetes') -%}
  {%-   set _ = files.append([theirs.kube_cert_dir | default(kube_cert_dir) | default(config ~ '/ssl'),
                              'etcd/ca.crt', 'apiserver-etcd-client.crt', 'apiserver-etcd-client.key']) -%}
  {%- endif -%}
  {%- set mine, its = 'node-' ~ inventory_hostname, 'node-' ~ host -%}
  {%- set _ = files.append([
        theirs.etcd_cert_dir | default(etcd_cert_dir) | default(etcd_config_dir | default('/etc/ssl/etcd') ~ '/ssl'),
        theirs.kube_etcd_cacert_file | default(kube_etcd_cacert_file) | default('ca.pem'),
        theirs.kube_etcd_cert_file | default(kube_etcd_cert_file | default(mine ~ '.pem') | replace(mine, its)),
        theirs.kube_etcd_key_file | default(kube_etcd_key_file | default(mine ~ '-key.pem') | replace(mine, its))]) -%}
  {%- set candidates = [] -%}
  {%- for endpoints in _calico_common_etcd_endpoint_choices -%}
  {%-   for folder, ca, cert, key in files -%}
  {%-     set _ = candidates.append({'datastore_type': 'etcdv3', 'etcd_endpoints': endpoints, 'ca_cert': folder ~ '/' ~ ca,
                                     'client_cert': folder ~ '/' ~ cert, 'client_key': folder ~ '/' ~ key}) -%}
  {%-   endfor -%}
  {%- endfor -%}
  {{ candidates }}

# From v2.28, Kubespray's default for etcd_access_addresses is not just undefined but an error when an etcd host lacks
# the fact main_access_ip, as it may under --limit.
_calico_common_etcd_facts_missing: >-
  {{ etcd_hosts is defined and ipv4_stack is defined and 'etcd_access_addresses' not in hostvars[inventory_hostname]
     and etcd_hosts | map('extract', hostvars, 'main_access_ip') | select('defined') | list | length < etcd_hosts | length }}

# Where the inventory has only the address that Ansible logs in to, the endpoints in the CNI configuration (an empty
# choice) are the better guess.
_calico_common_etcd_endpoint_choices: >-
  {%- set mine = '' if _calico_common_etcd_facts_missing else lookup('vars', 'etcd_access_addresses', default='') -%}
  {%- set given = hostvars[_calico_settings_host].etcd_access_addresses | default(mine) | default('') -%}
  {%- if given -%}
  {{ [given] }}
  {%- else -%}
  {%-   set urls, guessed = [], [] -%}
  {%-   set ipv4 = ipv4_stack | default(true) | bool -%}
  {%-   for host in _calico_etcd_hosts -%}
  {%-     set theirs = hostvars[host] -%}
  {%-     set stated = theirs.etcd_access_address | default(theirs['access_ip' if ipv4 else 'access_ip6'])
                       | default(theirs['ip' if ipv4 else 'ip6']) | default(theirs.main_access_ip) | default('') -%}
  {%-     set address = (stated or theirs.ansible_host | default(host)) | string -%}
  {%-     set _ = urls.append('https://' ~ ('[' ~ address ~ ']' if ':' in address else address) ~ ':2379') -%}
  {%-     set _ = guessed.append(not stated) -%}
  {%-   endfor -%}
  {{ [[], urls] if guessed is any else [urls] }}
  {%- endif -%}

_calico_common_candidates: "{{ lookup('vars', '_calico_common_' ~ ('etcd' if _calico_common_expected == 'etcd' else 'kdd') ~ '_candidates') }}"
