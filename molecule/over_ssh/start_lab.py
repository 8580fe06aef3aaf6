"""Start the datastores and an sshd, and write a host for each datastore: start_lab.py STATE INVENTORY."""

import json
import os
import sys
from pathlib import Path

from lab import background
from lab.kubespray_host import lay_out
from lab.sshd import Sshd

state, inventory = map(Path, sys.argv[1:])


def start(lab):
    sshd = lab.keep(Sshd(state / "sshd"))
    starters = {"etcd": lab.etcd, "kubernetes": lab.kubernetes}
    stores = {name: starters[name]() for name in os.environ.get("TORTIE_DATASTORES", "etcd kubernetes").split()}
    hosts = {}
    for datastore, store in stores.items():
        name = f"on-{datastore}"
        store.install_calico()
        store.add_node("rr1")
        hosts[name] = {
            **sshd.host_vars(),
            **lay_out(store, state / name, name),
            "ansible_python_interpreter": "/no/python",
            "calico_common_control_plane_host": name,
            "lab_datastore": datastore,
            "tortie_cache": str(state / name / "cache"),
        }
    inventory.write_text(json.dumps({"datastores": {"hosts": hosts}}))
    return stores


background.up(state, start, lifetime=1800)
