---
_tortie_layout: "{{ query('tortie_layout', playbook_dir)[0] }}"
_tortie_found: "{{ _tortie_layout.found }}"

# Static imports evaluate this while the playbook is read, so an unknown layout stops it before the first task.
# It is one line because Ansible prints it before the message.
_tortie_roles: "{{ undef(hint=_tortie_layout.refusal) if _tortie_layout.refusal else _tortie_layout.found }}"
