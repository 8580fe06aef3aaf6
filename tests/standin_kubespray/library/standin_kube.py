#!/usr/bin/python
"""Shows that a module in Kubespray's own library is still found."""

from ansible.module_utils.basic import AnsibleModule

if __name__ == "__main__":
    AnsibleModule(argument_spec={}, supports_check_mode=True).exit_json(changed=False)
