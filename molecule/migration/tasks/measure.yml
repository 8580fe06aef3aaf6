---
# Sets `stored`, and adds the gaps in the routes since the last call to `measured`, under `phase`.
- name: Wait until every kernel has every route
  ansible.builtin.command:
    argv: "{{ bgp_command + ['settle', lab_state] }}"
  register: sampled
  changed_when: false

- name: Sort the gaps
  vars:
    gaps: "{{ (sampled.stdout | from_json).gaps }}"
    others: "{{ gaps | rejectattr('node', 'in', groups.calico_rr) | rejectattr('origin', 'in', groups.calico_rr) | list }}"
    figures:
      samples: "{{ (sampled.stdout | from_json).samples }}"
      longest: "{{ (gaps | map(attribute='seconds') | list + [0]) | max | round(2) }}"
      longest_between_others: "{{ (others | map(attribute='seconds') | list + [0]) | max | round(2) }}"
      # BIRD replaces a kernel route by deleting and adding it, and a sample can fall in between. A new session takes seconds.
      others_cut_off: "{{ others | selectattr('samples', 'gt', 10) | list | length }}"
  ansible.builtin.set_fact:
    measured: "{{ measured | default({}) | combine({phase: figures}) }}"

- name: Read the datastore
  ansible.builtin.import_tasks: ../../shared/read.yml
  vars:
    lab_datastore: etcd
