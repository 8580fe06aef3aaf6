---
# Where Kubespray puts the credentials of the host _calico_common_on, which each task sets. Delegation leaves variables
# as they are for the delegating host, so another host's own values come from hostvars.

_calico_common_expected: >-
  {{ hostvars[_calico_settings_host].calico_datastore | default(calico_datastore) | default('kdd')
     if 'calico_datastore' not in hostvars[inventory_hostname] else calico_datastore }}

_calico_common_cni_dir: >-
  {{ calico_common_cni_config_dir if _calico_common_on == inventory_hostname
     else hostvars[_calico_common_on].calico_common_cni_config_dir | default(calico_common_cni_config_dir) }}

_calico_common_kdd_candidates:
  - datastore_type: "{{ _calico_common_expected | regex_replace('^kdd$', 'kubernetes') }}"
    kubeconfig: >-
      {%- set theirs = {} if _calico_common_on == inventory_hostname else hostvars[_calico_common_on] -%}
      {%- if _calico_common_on in _calico_control_plane_hosts + [calico_common_control_plane_host] -%}
      {{ theirs.kube_config_dir | default(kube_config_dir) | default('/etc/kubernetes') }}/admin.conf
      {%- else -%}
      {{ _calico_common_cni_dir }}/calico-kubeconfig
      {%- endif -%}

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

# Kubespray builds etcd_access_addresses from facts, so it may be undefined. Where the inventory has only the address
# that Ansible logs in to, the endpoints in the CNI configuration (an empty choice) are the better guess.
_calico_common_etcd_endpoint_choices: >-
  {%- set given = hostvars[_calico_settings_host].etcd_access_addresses | default(etcd_access_addresses) | default('') -%}
  {%- if given -%}
  {{ [given] }}
  {%- else -%}
  {%-   set urls, guessed = [], [] -%}
  {%-   set ipv4 = ipv4_stack | default(true) | bool -%}
  {%-   for host in _calico_etcd_hosts -%}
  {%-     set theirs = hostvars[host] -%}
  {%-     set stated = theirs.etcd_access_address | default(theirs['access_ip' if ipv4 else 'access_ip6'])
                       | default(theirs['ip' if ipv4 else 'ip6']) | default('') -%}
  {%-     set address = (stated or theirs.ansible_host | default(host)) | string -%}
  {%-     set _ = urls.append('https://' ~ ('[' ~ address ~ ']' if ':' in address else address) ~ ':2379') -%}
  {%-     set _ = guessed.append(not stated) -%}
  {%-   endfor -%}
  {{ [[], urls] if guessed is any else [urls] }}
  {%- endif -%}

# Evaluating the etcd layout is slow, and may need facts, so a cluster on kdd never does.
_calico_common_candidates: "{{ _calico_common_etcd_candidates if _calico_common_expected == 'etcd' else _calico_common_kdd_candidates }}"
